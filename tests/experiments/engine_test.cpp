#include <gmock/gmock.h>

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

TEST_F(Engine, AProgramThatLeavesNoCoreFreeSettlesBeforeEachPair) {
  subject.scheduler_tick = 50ms;
  const auto wait_before_pair = [&](int cores) {
    subject.profile().cores = cores;
    run_pair();
    const Nanoseconds before = subject.now();
    return run_pair(false).value_or(Pair{}).experiment.start - before;
  };
  EXPECT_GT(wait_before_pair(1), 100ms);
  EXPECT_LT(wait_before_pair(4), 50ms);
}

TEST_F(Engine, APairInWhichThePaceLapsedIsDropped) {
  subject.lapses_in_experiments = true;
  EXPECT_FALSE(run_pair());
  EXPECT_TRUE(subject.profile().pairs.empty());
  EXPECT_EQ(runner.dropped().count(DroppedPairs::Cause::kLapse), 1);
}

TEST_F(Engine, SoIsOneThatMissedSomeOfTheTargetsCode) {
  subject.is_compiled_again = true;
  EXPECT_FALSE(run_pair());
  EXPECT_TRUE(run_pair());
  EXPECT_EQ(subject.profile().pairs.size(), 1);
  EXPECT_EQ(runner.dropped().count(DroppedPairs::Cause::kNewCode), 1);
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

/// The least share of its usual visits that the subject made in any five seconds.
double worst_rate(const FakeSubject& subject) {
  const std::vector<Nanoseconds>& times = subject.visit_times;
  auto fewest = std::ssize(times);
  for (auto first = times.begin(); *first + 5s < times.back(); ++first)
    fewest = std::min(fewest, std::ranges::upper_bound(times, *first + 5s) - first);
  return static_cast<double>(fewest) * subject.unit_size / 5000;
}

TEST(SlowdownLimit, HoldsOverAnyFiveSecondsAndIsMostlyUsed) {
  for (const auto& [limit, speedup, unit_size] :
       {std::tuple(0.25, 50, 1.0), {0.1, 50, 1.0}, {0.25, 90, 1.0}, {0.25, 50, 80.0}}) {
    FakeSubject subject;
    subject.unit_size = unit_size;
    PairRunner runner(subject, SlowdownBudget(limit));
    while (subject.now() < 60s) {
      if (runner.await_progress()) runner.run({0, speedup, Role::kConfirm, subject.profile().pairs.size() % 2 == 0});
    }
    EXPECT_GE(worst_rate(subject), 1 - limit) << limit << ' ' << speedup << ' ' << unit_size;
    EXPECT_LE(worst_rate(subject), 1 - limit / 3);
    EXPECT_NEAR(analyse(subject.profile()).points.at(0).lines.at(0).headline.estimate.gain,
                speedup * FakeSubject::kTargetShare, 1);
  }
}

TEST(SlowdownLimit, AWindowThatAloneWouldPassItIsNotBegun) {
  FakeSubject subject;
  subject.unit_size = 400;
  PairRunner runner(subject, SlowdownBudget(0.25));
  while (subject.now() < 30s) {
    if (runner.await_progress()) runner.run({0, 80, Role::kScreen, false});
  }
  EXPECT_GT(worst_rate(subject), 0.95);
  EXPECT_THAT(runner.dropped().explain(), testing::HasSubstr("--max-slowdown"));
}

TEST(DroppedPairs, SupersededOnesCount) {
  DroppedPairs dropped;
  dropped.keep({.target = 1});
  EXPECT_EQ(dropped.explain(), "");
  for (const Pair& pair : {Pair{}, Pair{}, Pair{.grain = 1}}) dropped.keep(pair);
  EXPECT_EQ(dropped.explain(), "dropped 2 of 4 pairs: 2 for later ones with finer ticks.");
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
