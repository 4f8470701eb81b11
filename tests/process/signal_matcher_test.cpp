#include "libcausal/process/signal_matcher.h"

#include <gtest/gtest.h>

#include <vector>

namespace causal::process {
namespace {

using namespace std::chrono_literals;
using Numbers = std::vector<int>;

class Matcher : public testing::Test {
 protected:
  /// The signals that went to the profiler alone, once `time` has passed.
  Numbers passed_on_after(Nanoseconds time) {
    now += time;
    Numbers numbers;
    while (const auto match = matcher.take(now)) {
      if (!match->went_to_many) numbers.push_back(match->signal.number);
    }
    return numbers;
  }

  void see(int number) { matcher.see(number, now); }
  void relay(int number) { matcher.relay({number}, now); }
  void call_roll() {
    ASSERT_TRUE(matcher.take_roll_call());
    matcher.answer_roll_call();
  }

  SignalMatcher matcher;
  Nanoseconds now = 1s;
};

TEST_F(Matcher, WhatTheProfilerAloneGotIsPassedOnInOrder) {
  for (const int number : {SIGTERM, SIGHUP, SIGTERM}) relay(number);
  EXPECT_EQ(passed_on_after(1s), (Numbers{SIGTERM, SIGHUP, SIGTERM}));
}

TEST_F(Matcher, ASenderMayReachTheKeeperFirstOrLast) {
  relay(SIGTERM);
  see(SIGHUP);
  call_roll();
  EXPECT_EQ(passed_on_after(SignalMatcher::kSendersLag / 2), Numbers{});
  see(SIGTERM);
  call_roll();
  relay(SIGHUP);
  EXPECT_EQ(passed_on_after(1s), Numbers{});
}

TEST_F(Matcher, ABurstThatMergedInTheKeeperIsNotPassedOn) {
  see(SIGUSR1);
  relay(SIGUSR1);
  relay(SIGUSR1);
  call_roll();
  EXPECT_EQ(passed_on_after(0s), Numbers{});
  relay(SIGUSR1);
  EXPECT_EQ(passed_on_after(1s), Numbers{SIGUSR1});
}

TEST_F(Matcher, ABurstThatMergedInAStoppedProfilerHidesNoLaterSignal) {
  see(SIGUSR1);
  see(SIGUSR1);
  now += 1h;
  relay(SIGUSR1);
  call_roll();
  EXPECT_EQ(passed_on_after(0s), Numbers{});
  relay(SIGUSR1);
  EXPECT_EQ(passed_on_after(1s), Numbers{SIGUSR1});
}

TEST_F(Matcher, ASignalToTheKeeperAloneIsForgotten) {
  see(SIGTERM);
  call_roll();
  now += 1s;
  relay(SIGTERM);
  EXPECT_EQ(passed_on_after(1s), Numbers{SIGTERM});
}

TEST_F(Matcher, RealTimeSignalsAreCounted) {
  for (int count = 0; count < 3; ++count) see(SIGRTMIN);
  for (int count = 0; count < 5; ++count) relay(SIGRTMIN);
  EXPECT_EQ(passed_on_after(1s), Numbers(2, SIGRTMIN));
}

TEST_F(Matcher, NoStopComesAfterItsContinuation) {
  relay(SIGTSTP);
  see(SIGCONT);
  relay(SIGCONT);
  EXPECT_EQ(passed_on_after(1s), Numbers{});
}

}  // namespace
}  // namespace causal::process
