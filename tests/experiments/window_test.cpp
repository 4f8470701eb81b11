#include <gtest/gtest.h>

#include "experiments/plan/backlog.h"
#include "experiments/plan/phase_tracker.h"
#include "experiments/plan/slack.h"
#include "experiments/plan/window_size.h"
#include "tests/experiments/simulated_program.h"

namespace causal::experiments {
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

TEST(Backlog, IsSeenInWorkAloneWhereQueuesMakeNoCalls) {
  const auto judged = [](Nanoseconds first, Nanoseconds second) {
    BacklogJudge judge;
    for (int pair = 0; pair < 4; ++pair)
      judge.observe({30, {{1, {20ms, 9}}, {2, {20ms, 9}}}}, {30, {{1, {first, 9}}, {2, {second + pair * 100us, 2}}}});
    return judge.sees_backlog_in_work();
  };
  EXPECT_TRUE(judged(20ms, 28ms));
  EXPECT_FALSE(judged(20ms, 21ms));
  EXPECT_FALSE(judged(14ms, 26ms));
}

TEST(Backlog, WorkThatMovesWithinAPoolIsNone) {
  BacklogJudge judge;
  judge.observe({30, {{1, {20ms, 400}}, {2, {20ms, 400}}}}, {30, {{1, {16ms, 300}}, {2, {28ms, 540}}}});
  EXPECT_FALSE(judge.sees_backlog());
}

TEST(Slack, IsLostWhenAScheduleStopsWaitingButNotWhenAHousekeeperDoes) {
  Slack schedule;
  schedule.observe_plain(10, 10, 40ms);
  EXPECT_TRUE(schedule.is_lost_in(0, 8));
  EXPECT_FALSE(schedule.is_lost_in(8, 8));
  EXPECT_EQ(schedule.telling_time(), 12ms);
  Slack housekeeper;
  housekeeper.observe_plain(1, 1000, 40ms);
  EXPECT_FALSE(housekeeper.exists());
  EXPECT_FALSE(housekeeper.is_lost_in(0, 500));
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
}  // namespace causal::experiments
