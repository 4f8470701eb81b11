#include <gtest/gtest.h>

#include "experiments/plan/method.h"
#include "experiments/verdicts/analysis.h"
#include "tests/experiments/simulated_program.h"

namespace causal::experiments::simulation {
namespace {

using namespace std::chrono_literals;

/// Pairs of a target that takes all of the time, whose gains wobble by `noise` points.
std::vector<Pair> pairs_with(Role role, double gain, int count = 12, double noise = 0.5,
                             Escape escape = Escape::kUnknown) {
  std::vector<Pair> pairs;
  for (int index = 0; index < count; ++index) {
    const double time = 1 - (gain + (index % 2 == 0 ? noise : -noise)) / 100;
    pairs.push_back({.speedup = 50,
                     .role = role,
                     .escape = escape,
                     .baseline = window_of(1, 10, 1),
                     .experiment = window_of(time, 10, 1)});
  }
  return pairs;
}

TargetResult result_of(double gain, const std::vector<Pair>& controls, const std::vector<Pair>& slowdowns = {}) {
  Profile profile{.points = {{"unit"}},
                  .targets = {{.name = "a.c:1"}},
                  .pairs = pairs_with(Role::kConfirm, gain),
                  .checks = controls};
  profile.checks.insert(profile.checks.end(), slowdowns.begin(), slowdowns.end());
  return analyse(profile).points.at(0).lines.at(0);
}

double margin_of(const TargetResult& result) {
  const Interval interval = result.curve.at(0).estimate.interval.value_or(Interval{NAN, NAN});
  return (interval.high - interval.low) / 2;
}

double error_of(const TargetResult& result) { return result.check ? result.check->error : NAN; }

TEST(SelfCheck, PassesAndLeavesTheCurveAloneWhenBothWitnessesAgree) {
  const TargetResult result = result_of(30, pairs_with(Role::kControl, 1), pairs_with(Role::kSlowdown, -30));
  EXPECT_EQ(result.verdict, Verdict::kPays);
  EXPECT_NEAR(error_of(result), 0.7, 0.01);
  ASSERT_EQ(result.curve.size(), 1);
  EXPECT_EQ(result.curve[0].estimate.pairs, 12);
  EXPECT_NEAR(margin_of(result), std::hypot(margin_of(result_of(30, {})), 0.7), 0.01);
}

TEST(SelfCheck, TimeThatEscapesWidensTheIntervalAndForbidsPays) {
  const TargetResult result = result_of(30, pairs_with(Role::kControl, 20));
  EXPECT_EQ(result.verdict, Verdict::kUnreliable);
  EXPECT_NEAR(error_of(result), 14, 0.1);
  EXPECT_NEAR(margin_of(result), margin_of(result_of(30, {})) + 14, 0.1);
}

TEST(SelfCheck, NoiseFailsNothing) {
  EXPECT_FALSE(result_of(30, pairs_with(Role::kControl, 40, 2)).check);
  EXPECT_EQ(result_of(30, pairs_with(Role::kControl, 15, 4, 20)).verdict, Verdict::kPays);
}

TEST(SelfCheck, AnEscapeThatChanceExplainsWidensNothing) {
  const TargetResult result = result_of(30, pairs_with(Role::kControl, 5, 12, 20));
  EXPECT_EQ(error_of(result), 0);
  EXPECT_NEAR(margin_of(result), margin_of(result_of(30, {})), 1e-9);
  EXPECT_NEAR(error_of(result_of(30, pairs_with(Role::kControl, 5))), 3.5, 0.01);
}

TEST(SelfCheck, ASlowdownThatCostsNothingContradictsAGain) {
  const TargetResult result = result_of(25, pairs_with(Role::kControl, 0), pairs_with(Role::kSlowdown, 0));
  EXPECT_EQ(result.verdict, Verdict::kUnreliable);
  EXPECT_NEAR(error_of(result), 25, 0.1);
}

TEST(SelfCheck, AProgramWithTimeToSpareGainsNothing) {
  const std::vector<Pair> controls = pairs_with(Role::kControl, 45, 12, 0.5, Escape::kOwnSchedule);
  const TargetResult result = result_of(36, controls, pairs_with(Role::kSlowdown, 0));
  EXPECT_EQ(result.verdict, Verdict::kNoEffect);
  EXPECT_EQ(result.curve.at(0).estimate.gain, 0);
  EXPECT_EQ(result_of(36, controls, pairs_with(Role::kSlowdown, -20)).verdict, Verdict::kUnreliable);
}

TEST(SelfCheck, NeitherWitnessIsBelievedWhereThreadsMeetMoreFinelyThanTheyPause) {
  const std::vector<Pair> free_slowdowns = pairs_with(Role::kSlowdown, 0);
  EXPECT_EQ(result_of(0, pairs_with(Role::kControl, 20), free_slowdowns).verdict, Verdict::kNoEffect);
  EXPECT_EQ(result_of(0, pairs_with(Role::kControl, 20, 12, 0.5, Escape::kHotLock), free_slowdowns).verdict,
            Verdict::kUnreliable);
  EXPECT_EQ(result_of(20, pairs_with(Role::kControl, 0, 12, 0.5, Escape::kNoFineTicks)).verdict, Verdict::kUnreliable);
}

TEST(SelfCheck, ChecksOfAnotherGrainDoNotCount) {
  std::vector<Pair> controls = pairs_with(Role::kControl, 40);
  for (Pair& control : controls) control.grain = 1;
  EXPECT_FALSE(result_of(30, controls).check);
}

TEST(SelfCheck, ControlsFromBeforeALongerLeadInCountUntilThereAreEnoughAfterIt) {
  const auto error_with = [](int later) {
    std::vector<Pair> controls = pairs_with(Role::kControl, 0, later);
    for (Pair& control : controls) control.washout = 1;
    std::ranges::copy(pairs_with(Role::kControl, 20), std::back_inserter(controls));
    return error_of(result_of(30, controls));
  };
  EXPECT_GT(error_with(2), 10);
  EXPECT_LT(error_with(4), 1);
}

int level_after(double escaped, bool can_refine) {
  Method method;
  const std::vector<Point> points{{"unit"}};
  for (Pair check : pairs_with(Role::kControl, escaped)) {
    check.grain = method.level();
    method.observe_control(check, points, can_refine, false, 10ms);
  }
  return method.level();
}

TEST(Method, TicksGetFinerOnlyWhileTimeEscapesAmongThreads) {
  EXPECT_EQ(level_after(2, true), 0);
  EXPECT_EQ(level_after(12, true), 1);
  EXPECT_EQ(level_after(40, true), 2);
  EXPECT_EQ(level_after(40, false), 0);
}

TEST(Method, ThreadsThatAreOftenInterruptedForTheirInterpretersLockGetCoarseFineTicks) {
  Method method;
  method.observe_window({.forced_turns = 5ms}, 500, 200us);
  EXPECT_EQ(method.level(), 0);
  method.observe_window({.forced_turns = 50ms}, 500, 200us);
  EXPECT_EQ(method.grain().period, speedup::kLongestFinePeriod);
}

TEST(Method, YieldingInALoopIsWaitingButNowAndThenIsNot) {
  Method method;
  method.observe_window({.yields = 100}, 100, 200us);
  EXPECT_EQ(method.level(), 0);
  method.observe_window({.yields = 1000}, 100, 200us);
  EXPECT_EQ(method.grain().period, speedup::kShortestFinePeriod);
  EXPECT_TRUE(method.experiment_pace(0).is_plain());
}

}  // namespace
}  // namespace causal::experiments::simulation
