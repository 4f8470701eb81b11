#include <gtest/gtest.h>

#include "experiments/engine/pair_runner.h"
#include "experiments/engine/whole_runs.h"
#include "experiments/verdicts/analysis.h"
#include "tests/experiments/fake_subject.h"

namespace causal::experiments {
namespace {

using namespace std::chrono_literals;

class Engine : public testing::Test {
 protected:
  void await_progress() {
    for (int looks = 0; looks < 1000 && !runner.await_progress();) ++looks;
  }

  std::optional<Pair> run_pair(bool baseline_first = true, TargetId target = 0) {
    await_progress();
    return runner.run({target, 50, Role::kConfirm, baseline_first});
  }

  TargetResult result_of_pairs() {
    for (int pair = 0; pair < 60; ++pair) EXPECT_TRUE(run_pair(pair % 2 == 0));
    return analyse(subject.profile()).points.at(0).lines.at(0);
  }

  FakeSubject subject;
  PairRunner runner{subject};
};

TEST_F(Engine, FindsTheGainAndLeavesTheProgramAtFullSpeed) {
  const TargetResult result = result_of_pairs();
  EXPECT_NEAR(result.headline.estimate.gain, 50 * FakeSubject::kTargetShare, 0.5);
  EXPECT_EQ(result.verdict, Verdict::kPays);
  EXPECT_TRUE(result.check && result.check->passed);
  EXPECT_TRUE(subject.pace.is_plain());
}

TEST_F(Engine, TimeThatEscapesFailsTheCheck) {
  subject.escaping_share = 0.35;
  const TargetResult result = result_of_pairs();
  EXPECT_EQ(result.verdict, Verdict::kUnreliable);
  EXPECT_EQ(result.check.value_or(SelfCheck{}).cause, Escape::kQuota);
}

TEST_F(Engine, NoWindowOpensDuringTheWarmUp) {
  subject.warm_at = 1s;
  EXPECT_GT(run_pair().value_or(Pair{}).baseline.start, 1s);
}

TEST_F(Engine, APairInWhichThePaceLapsedIsDropped) {
  subject.lapses_in_experiments = true;
  EXPECT_FALSE(run_pair());
  EXPECT_TRUE(subject.profile().pairs.empty());
}

TEST_F(Engine, ATargetWithNoCodeGivesNoPair) { EXPECT_FALSE(run_pair(true, 1)); }

TEST_F(Engine, AStallEndsThePairAndTheRateIsLearnedAgain) {
  await_progress();
  subject.stalls_at = subject.now() + 5ms;
  EXPECT_FALSE(run_pair(false));
  EXPECT_TRUE(subject.pace.is_plain());
  EXPECT_FALSE(runner.await_progress());
  subject.stalls_at = Nanoseconds::max();
  EXPECT_TRUE(run_pair());
}

TEST_F(Engine, TheProgramsEndKeepsNoHalfPair) {
  await_progress();
  subject.ends_at = subject.now() + 5ms;
  EXPECT_FALSE(run_pair(false));
  EXPECT_TRUE(subject.profile().pairs.empty());
}

TEST_F(Engine, WholeRunsFindTheSameGain) {
  WholeRuns runs(subject, 0, FakeSubject::kUnit);
  Planner planner({.seed = 1, .speedups = {50}, .fixed_targets = true});
  planner.offer(0, TargetKind::kLine, FakeSubject::kTargetShare);
  for (int run = 0; run < 40; ++run) {
    runs.prepare(planner);
    const Nanoseconds start = subject.now();
    subject.wait(1ns);
    if (const std::optional<Pair> pair = runs.complete(start, subject.now() - start)) planner.observe(*pair, 0);
  }
  EXPECT_NEAR(analyse(subject.profile()).points.at(0).lines.at(0).headline.estimate.gain, 30, 1);
}

}  // namespace

}  // namespace causal::experiments
