#include <gtest/gtest.h>

#include "experiments/plan/backlog.h"
#include "experiments/plan/hot_lock.h"
#include "experiments/plan/phase_tracker.h"
#include "experiments/plan/polling.h"
#include "experiments/plan/window_size.h"
#include "tests/experiments/simulated_program.h"

namespace causal {
namespace {

using namespace std::chrono_literals;

TEST(WindowSize, FollowsTheRateInWholeBunches) {
  EXPECT_EQ(size_window(1ms, 0ms, 2, 0).visits, 24);
  EXPECT_EQ(size_window(5ms, 0ms, 2, 0).visits, 4);
  EXPECT_EQ(size_window(5ms, 0ms, 3, 0).visits, 12);
  EXPECT_EQ(size_window(1s, 0ms, 2, 0).visits, 2);
  EXPECT_EQ(size_window(1s, 0ms, 2, 0).lead_in, 1);
}

TEST(WindowSize, LeadInOutlastsRequestsAndGrowsWithWashout) {
  EXPECT_EQ(size_window(1ms, 40ms, 2, 0).lead_in, 60);
  EXPECT_EQ(size_window(1ms, 0ms, 2, 3).lead_in, 600);
  EXPECT_TRUE(can_lengthen_washout(1ms, 3));
  EXPECT_FALSE(can_lengthen_washout(1ms, kMaxWashout));
  EXPECT_FALSE(can_lengthen_washout(1s, 0));
}

bool judged_as_polling(double time_in_target, double gain, int pairs) {
  PollingJudge judge;
  const Window baseline = simulation::window_of(1, 10, 0.5);
  const Window experiment = simulation::window_of(2 * (1 - gain), 20, time_in_target);
  while (pairs-- > 0) judge.observe({.speedup = 50, .baseline = baseline, .experiment = experiment}, 0);
  return judge.sees_polling();
}

TEST(PollingJudge, NeedsAnEffectAndMoreTimeInTheTargetForEachVisit) {
  EXPECT_TRUE(judged_as_polling(1.4, 0.15, 4));
  EXPECT_TRUE(judged_as_polling(1.4, -0.15, 4));
  EXPECT_FALSE(judged_as_polling(1.4, 0.15, 3));
  EXPECT_FALSE(judged_as_polling(1.05, 0.15, 20));
  EXPECT_FALSE(judged_as_polling(2, 0, 20));  // A thread in the background.
}

bool judged_as_hot_lock(std::uint64_t waits, Nanoseconds held, int windows, Nanoseconds delay = 10ms) {
  HotLockJudge judge;
  while (windows-- > 0) judge.observe({.real_time = 20ms, .delay = delay}, waits, held);
  return judge.sees_hot_lock();
}

TEST(HotLockJudge, NeedsManyWaitsOrFewerAndPausesWithTheLock) {
  EXPECT_TRUE(judged_as_hot_lock(150, 0ms, 10));
  EXPECT_TRUE(judged_as_hot_lock(50, 1ms, 10));
  EXPECT_FALSE(judged_as_hot_lock(50, 100us, 10));
  EXPECT_FALSE(judged_as_hot_lock(5, 1ms, 10));
  EXPECT_FALSE(judged_as_hot_lock(150, 2ms, 2));
  EXPECT_FALSE(judged_as_hot_lock(1000, 0ms, 10, 0ms));  // With no pause there is nothing to disturb.
}

/// Thread 2 does `work` and `calls` times as much for each visit in experiments as in baselines.
bool judged_as_backlog(double work, double calls, int pairs) {
  BacklogJudge judge;
  for (int pair = 0; pair < pairs; ++pair) {
    const ThreadLoad usual{20ms, 100};
    const ThreadLoad shifted{from_seconds(0.02 * (work + 0.01 * pair)), static_cast<std::uint64_t>(100 * calls)};
    judge.observe({30, {{1, usual}, {2, usual}}}, {30, {{1, usual}, {2, shifted}}});
  }
  return judge.sees_backlog();
}

TEST(Backlog, IsSeenWhenWorkAndCallsShiftTogether) {
  EXPECT_TRUE(judged_as_backlog(0.6, 0.6, 3));
  EXPECT_TRUE(judged_as_backlog(1.2, 1.2, 3));
  EXPECT_FALSE(judged_as_backlog(0.85, 0.85, 1));
}

TEST(Backlog, SpinningAndContentionAreNone) {
  EXPECT_FALSE(judged_as_backlog(0.6, 1, 5));
  EXPECT_FALSE(judged_as_backlog(1, 2, 5));
}

TEST(Phase, CoversOnlyThePartOfTheRunThatHasSamples) {
  PhaseTracker phase;
  for (Nanoseconds time = 2s; time <= 5s; time += 5ms) phase.note(time);
  EXPECT_TRUE(phase.is_active(5100ms));
  EXPECT_FALSE(phase.is_active(10s));
  EXPECT_DOUBLE_EQ(phase.share(10s), 0.3);
}

TEST(Phase, ARareTargetIsAlwaysActive) {
  PhaseTracker phase;
  for (Nanoseconds time = 700ms; time < 20s; time += 700ms) phase.note(time);
  EXPECT_DOUBLE_EQ(phase.share(20s), 1);
}

}  // namespace
}  // namespace causal
