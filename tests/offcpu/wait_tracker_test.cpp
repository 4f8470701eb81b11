#include "offcpu/wait_tracker.h"

#include <gmock/gmock.h>

#include <random>

#include "offcpu/usage_ledger.h"

namespace causal::offcpu {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

/// Plays timelines with one letter a millisecond. Thread N has the tid N and the id N.
///   r runs   s sleeps   d waits for a disk   c waits for a condition   1 to 9 wait for that thread's lock
class Waits : public testing::Test {
 protected:
  void play(const std::vector<std::string>& timelines, const std::map<int, int>& wakers = {}) {
    for (int tid = 1; tid <= std::ssize(timelines); ++tid) {
      ThreadTimeline& timeline = tracker_.add(1, tid, tid);
      const std::string& letters = timelines[tid - 1];
      Usage usage{.time = 1ms * letters.size()};
      for (std::size_t index = 0; index < letters.size(); ++index) {
        const Nanoseconds time = 1ms * (index + 1);
        const char letter = letters[index];
        const char before = index > 0 ? letters[index - 1] : 'r';
        (letter == 'r' ? usage.user : usage.blocked) += 1ms;
        if (before == 'c' && letter != 'c' && wakers.contains(tid)) timeline.was_woken(time, wakers.at(tid));
        if (letter == 'r') {
          timeline.saw_running(1ms);
          timeline.saw_on_cpu({time, stack_of('r')});
        } else if (letter == before) {
          timeline.saw_unchanged(time, wait_of(letter).holder);
        } else {
          tracker_.saw_blocked(tid, time, 1ms, wait_of(letter));
        }
      }
      timeline.settle(usage);
    }
  }

  StackId stack_of(char letter) { return placeholder_stack(stacks_, std::string(1, letter).c_str()); }

  Wait wait_of(char letter) {
    if (letter == 'c')
      return {.stack = stack_of(letter), .kind = Activity::kCondition, .object = 8, .waker_expected = true};
    if (letter == 's' || letter == 'd') return {stack_of(letter), letter == 's' ? Activity::kSleep : Activity::kDisk};
    return {stack_of(letter), Activity::kLock, letter - '0'};
  }

  template <class Predicate>
  double milliseconds_where(const Predicate& predicate) {
    tracker_.release_all(samples_);
    double total = 0;
    for (const Sample& sample : samples_) total += predicate(sample) ? sample.weight / 1e6 : 0;
    return total;
  }

  double milliseconds_of(Activity kind) {
    return milliseconds_where([&](const Sample& sample) { return sample.activity == kind; });
  }

  double milliseconds_blamed_on(ThreadId thread, char letter) {
    return milliseconds_where([&](const Sample& sample) {
      return sample.cause && sample.cause->thread == thread && sample.cause->stack == stack_of(letter);
    });
  }

  double idle_milliseconds(ThreadId thread) {
    return milliseconds_where([&](const Sample& sample) { return sample.idle && sample.thread == thread; });
  }

  StackTable stacks_;
  WaitTracker tracker_{stacks_, 10s};
  std::vector<Sample> samples_;
};

TEST_F(Waits, EachGetsItsOwnLength) {
  play({"rrssssrrddrssssr"});
  EXPECT_NEAR(milliseconds_of(Activity::kSleep), 8, 0.01);
  EXPECT_NEAR(milliseconds_of(Activity::kDisk), 2, 0.01);
}

TEST_F(Waits, ALockIsBlamedOnWhatItsHolderDidMeanwhile) {
  play({"r22222222r",  //
        "rrrddddddr"});
  EXPECT_NEAR(milliseconds_blamed_on(2, 'd'), 6, 1.01);
  EXPECT_NEAR(milliseconds_blamed_on(2, 'r'), 2, 1.01);
}

TEST_F(Waits, AConditionIsBlamedOnWhatItsWakerDidBeforeWakingIt) {
  play({"rccccccrrr",  //
        "dddddddrrr"},
       {{1, 2}});
  EXPECT_NEAR(milliseconds_blamed_on(2, 'd'), 6, 0.01);
}

TEST_F(Waits, AWaitIsHeldBackUntilItsWakerIsKnown) {
  play({"r" + std::string(1500, 'c')});
  tracker_.release(1501ms, samples_);
  EXPECT_THAT(samples_, IsEmpty());
  tracker_.release(11s, samples_);
  EXPECT_EQ(samples_.size(), 1);
}

TEST_F(Waits, APoolThatWaitsForWorkIsIdleAndALongWaitForALockIsNot) {
  play({"ccccc", "ccccc", "r" + std::string(2000, '1')});
  EXPECT_NEAR(idle_milliseconds(1), 5, 0.01);
  EXPECT_NEAR(idle_milliseconds(2), 5, 0.01);
  EXPECT_EQ(idle_milliseconds(3), 0);
}

TEST_F(Waits, AParkedThreadIsIdleThoughItIsWokenInTheEnd) {
  play({std::string(2000, 'c') + "r", std::string(2001, 'r')}, {{1, 2}});
  EXPECT_NEAR(idle_milliseconds(1), 2000, 0.01);
}

TEST_F(Waits, ThreadsThatTakeTurnsAreNoPoolEvenWithNoWakerNamed) {
  const FrameId writer = stacks_.intern(Frame{.function = "writer", .in_scope = true});
  const Wait turn{.stack = stacks_.intern(Stack{writer}), .kind = Activity::kCondition, .object = 8};
  const auto take_turns = [&](int pid) {
    for (const int tid : {pid, pid + 1}) {
      tracker_.add(pid, tid, tid);
      tracker_.saw_blocked(tid, 1ms, {}, turn);
    }
    for (const int tid : {pid, pid + 1}) {
      ThreadTimeline& timeline = tracker_.add(pid, tid, tid);
      timeline.saw_running(2ms);
      timeline.settle({.time = 3ms, .blocked = 1ms});
    }
  };
  take_turns(10);
  take_turns(20);
  tracker_.add(20, 22, 22).saw_on_cpu({1ms, placeholder_stack(stacks_, "producer")});
  EXPECT_EQ(idle_milliseconds(10), 0);
  EXPECT_NEAR(idle_milliseconds(20), 1, 0.01);
}

TEST_F(Waits, ADeadlockIsFoundOnceAndWithoutThoseWhoOnlyWaitForIt) {
  play({std::string(50, '2'), std::string(50, '3'), std::string(50, '2')});
  EXPECT_THAT(tracker_.find_deadlocks(), ElementsAre(ElementsAre(2, 3)));
  EXPECT_THAT(tracker_.find_deadlocks(), IsEmpty());
}

TEST_F(Waits, WaitsThatWereNotSeenAtOneMomentAreNoDeadlock) {
  play({std::string(30, '2'), std::string(30, 'r') + std::string(30, '1')});
  EXPECT_THAT(tracker_.find_deadlocks(), IsEmpty());
}

TEST_F(Waits, BlockedTimeThatNoGlimpseSawIsKept) {
  tracker_.add(1, 1, 1).settle({.time = 10ms, .blocked = 3ms});
  tracker_.end(1, 10ms);
  EXPECT_NEAR(milliseconds_of(Activity::kOtherWait), 3, 0.01);
}

TEST_F(Waits, WaitsFarShorterThanTheGapsGetTheirShareBesideLongOnes) {
  // Each 20 ms: 9.5 asleep, then 0.5 of disk, then 10 running. Glimpses are about 4 ms apart.
  ThreadTimeline& timeline = tracker_.add(1, 1, 1);
  std::minstd_rand random;
  Nanoseconds last{};
  for (Nanoseconds time{}; (time += 2ms + Nanoseconds(random() % 4'000'000)) < 200s; last = time) {
    const Nanoseconds phase = time % 20ms;
    if (phase >= 10ms) {
      timeline.saw_running(time - last);
    } else if (phase < 9500us && last / 20ms == time / 20ms) {
      timeline.saw_unchanged(time, 0);
    } else {
      timeline.saw_blocked(time, time - last, wait_of(phase < 9500us ? 's' : 'd'));
    }
  }
  timeline.settle({.time = 200s, .user = 100s, .blocked = 100s});
  EXPECT_NEAR(milliseconds_of(Activity::kDisk), 5000, 400);
  EXPECT_NEAR(milliseconds_of(Activity::kSleep), 95000, 400);
}

TEST(RunQueue, IsChargedToWhereTheThreadRan) {
  ThreadTimeline timeline;
  for (int index = 1; index <= 100; ++index) timeline.saw_on_cpu({1ms * index, index <= 75 ? 1U : 2U});
  std::map<StackId, double> weights;
  for (const Sample& sample : timeline.settle({.time = 500ms, .user = 100ms, .runqueue = 400ms})) {
    weights[sample.stack] += sample.weight;
  }
  EXPECT_EQ(weights, (std::map<StackId, double>{{1, 300e6}, {2, 100e6}}));
}

TEST(UsageLedger, BlockedTimeIsWhatRemains) {
  const Usage usage = UsageLedger({}, {}).advance(10s, {.cpu = 4s, .kernel = 1s, .runqueue = 1s, .blocked = true});
  EXPECT_THAT((std::vector{usage.user, usage.kernel, usage.runqueue, usage.blocked}), ElementsAre(3s, 1s, 1s, 5s));
}

TEST(UsageLedger, AThreadThatNeverBlockedHasNoBlockedTime) {
  const Usage usage = UsageLedger({}, {}).advance(10s, {.cpu = 4s, .runqueue = 5s});
  EXPECT_EQ(usage.blocked, 0s);
  EXPECT_EQ(usage.runqueue, 6s);
}

TEST(UsageLedger, InsertedDelaysAreLeftOut) {
  const Usage usage = UsageLedger({}, {}).advance(10s, {.cpu = 4s, .delay = {1s, 2s}, .voluntary_switches = 1});
  EXPECT_EQ(usage.user, 3s);
  EXPECT_EQ(usage.blocked, 4s);
}

TEST(UsageLedger, CountersThatLagAreMadeUpFor) {
  UsageLedger ledger({}, {});
  Usage total = ledger.advance(100ms, {.cpu = 46ms, .voluntary_switches = 1});
  total += ledger.advance(102ms, {.cpu = 52ms, .voluntary_switches = 1});
  total += ledger.advance(200ms, {.cpu = 100ms, .voluntary_switches = 2});
  EXPECT_EQ(total.user, 100ms);
  EXPECT_EQ(total.blocked, 100ms);
}

TEST(Throttling, StopsEveryThreadThatIsQueuedOnAStoppedCore) {
  // Eight busy threads on two cores that are stopped half of the time.
  EXPECT_NEAR(throttled_share({.user = 1s, .runqueue = 7s}, 1s, 1s, 2), 4.0 / 7, 1e-9);
}

}  // namespace
}  // namespace causal::offcpu
