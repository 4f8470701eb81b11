#include "offcpu/critical_path.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <map>
#include <random>

#include "libcausal/runtime/wakes/trail.h"
#include "offcpu/path_keeper.h"
#include "offcpu/path_samples.h"
#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

using namespace std::chrono_literals;
using Shares = std::map<std::string, double>;

/// Thread `n` is called by the `n`th letter, and has the tid `n + 1`.
struct Story {
  Profile profile;

  explicit Story(int threads) {
    for (int tid = 1; tid <= threads; ++tid) profile.threads.push_back({1, tid, std::string(1, 'a' + tid - 1)});
    profile.wakes.push_back({.stack = profile.stacks.intern(Stack()), .release = Release::kCreator, .tid = 1});
  }

  Wake& wake(ThreadId thread, Nanoseconds began, Nanoseconds released, Nanoseconds ended, Release release,
             ThreadId waker = 0) {
    return profile.wakes.emplace_back(Wake{thread, placeholder_stack(profile.stacks, "wait"), Activity::kPipe, began,
                                           released, ended, release, waker, static_cast<int>(thread) + 1,
                                           has_waker(release) ? static_cast<int>(waker) + 1 : 0});
  }

  void create(ThreadId thread, Nanoseconds time, ThreadId creator = 0) {
    wake(thread, time, time, time, Release::kCreator, creator);
  }

  void exit(ThreadId thread, Nanoseconds time) {
    wake(thread, time, time, time, Release::kExit);
    profile.elapsed = time + 1ns;
  }

  Sample& see(ThreadId thread, const char* function, Activity activity, Nanoseconds time, Nanoseconds length) {
    return profile.samples.emplace_back(Sample{thread, placeholder_stack(profile.stacks, function), activity, time,
                                               static_cast<double>(length.count())});
  }

  /// Such as `a runs 10, b queues 1`, in milliseconds.
  [[nodiscard]] std::string tell(std::span<const PathPiece> path) const {
    constexpr const char* kStates[] = {" runs ", " queues ", " waits ", " unknown "};
    std::string text;
    for (const PathPiece& piece : path) {
      const auto length = std::chrono::round<std::chrono::milliseconds>(piece.to - piece.from).count();
      if (length == 0) continue;
      text += (text.empty() ? "" : ", ") + profile.threads[piece.thread].name + kStates[static_cast<int>(piece.state)] +
              std::to_string(length);
    }
    return text;
  }

  [[nodiscard]] std::string path() const { return tell(critical_path(profile)); }

  /// Milliseconds by innermost frame.
  Shares code() {
    Shares shares;
    for (const Sample& sample : path_samples(profile, critical_path(profile))) {
      if (sample.weight > 1)
        shares[profile.stacks.frame(profile.stacks.stack(sample.stack).back()).function] +=
            std::round(sample.weight / 1e4) / 100;
    }
    return shares;
  }
};

TEST(CriticalPath, GoesThroughTheLastWakerAndNotTheBusiestThread) {
  Story story(4);
  story.create(1, 10ms);
  story.create(2, 11ms);
  story.create(3, 12ms);
  story.wake(2, 13ms, 40ms, 42ms, Release::kWaker, 1);
  story.wake(0, 12ms, 70ms, 70ms, Release::kWaker, 3);
  story.wake(0, 71ms, 80ms, 81ms, Release::kWaker, 2);
  story.exit(0, 90ms);
  EXPECT_EQ(story.path(), "a runs 10, b runs 30, c queues 2, c runs 38, a queues 1, a runs 9");
}

TEST(CriticalPath, StaysOnTheThreadWhereNoWakerIsFollowed) {
  Story story(2);
  story.create(1, 1ms);
  story.wake(0, 10ms, 20ms, 20ms, Release::kOutside);
  story.wake(0, 25ms, 45ms, 45ms, Release::kUnknown);
  story.wake(0, 50ms, 51ms, 51ms, Release::kCollision, 1);
  story.see(0, "scanf", Activity::kPipe, 70ms, 10ms).untraced = true;
  story.see(0, "touch", Activity::kPageFault, 80ms, 5ms).untraced = true;
  story.see(0, "wait", Activity::kPipe, 46ms, 21ms);
  story.exit(0, 90ms);
  EXPECT_EQ(story.path(),
            "a runs 10, a waits 10, a runs 5, a unknown 20, a runs 5, a waits 1, a runs 9, a unknown 10, a runs 5, "
            "a waits 5, a runs 10");
}

TEST(CriticalPath, TakesNoIdleThreadForTheCauseOfABriefWait) {
  for (const auto waited : {1ms, 100ms}) {
    Story story(2);
    story.create(1, 0ms);
    story.wake(1, 1ms, 800ms, 800ms, Release::kOutside);
    story.wake(0, 900ms - waited, 900ms, 900ms, Release::kWaker, 1);
    story.exit(0, 1s);
    EXPECT_EQ(story.path(),
              waited == 1ms ? "a runs 899, a waits 1, a runs 100" : "b runs 1, b waits 799, b runs 100, a runs 100");
  }
}

TEST(CriticalPath, CrossesAChildThatWasOnlySeenFromOutside) {
  Story story(1);
  story.profile.processes = {{9, 1}};
  story.profile.threads.push_back({9, 9, "go", 0});
  story.profile.usage = {{.thread = 1, .time = 50ms, .user = 38ms}};
  story.wake(0, 10ms, 50ms, 50ms, Release::kUnknown).waker_tid = 9;
  story.exit(0, 60ms);
  EXPECT_EQ(story.path(), "a runs 10, a unknown 2, go runs 38, a runs 10");
}

TEST(CriticalPath, OfAKilledProgramEndsWithTheWaitThatWasSeen) {
  Story story(1);
  story.see(0, "lock", Activity::kLock, 100ms, 70ms);
  story.profile.elapsed = 100ms;
  EXPECT_EQ(story.path(), "a runs 30, a unknown 70");
}

TEST(CriticalPath, OfARequestIsCutAtItsBeginning) {
  Story story(2);
  story.create(1, 1ms);
  story.wake(1, 5ms, 30ms, 30ms, Release::kOutside);
  story.wake(0, 22ms, 40ms, 41ms, Release::kWaker, 1);
  const Request request{.begin = 20ms, .end = 50ms};
  EXPECT_EQ(story.tell(critical_paths(story.profile, {&request, 1})), "b waits 10, b runs 10, a queues 1, a runs 9");
}

TEST(CriticalPath, HasOnlyTheCodeThatRanWhileItWasThere) {
  Story story(2);
  story.create(1, 0ms);
  story.wake(0, 1ms, 60ms, 60ms, Release::kWaker, 1);
  story.wake(0, 60ms, 90ms, 90ms, Release::kOutside);
  story.exit(0, 90ms + 1ns);
  for (const auto time : {10ms, 20ms}) story.see(1, "parse", Activity::kUser, time, 10ms);
  story.see(1, "emit", Activity::kUser, 50ms, 10ms);
  story.see(1, "tidy", Activity::kUser, 70ms, 10ms);
  story.see(0, "copy", Activity::kKernel, 80ms, 10ms);
  story.profile.usage = {{.thread = 1, .time = 80ms, .user = 40ms, .runqueue = 40ms, .involuntary_switches = 9}};
  EXPECT_EQ(story.code(), (Shares{{"parse", 20}, {"emit", 10}, {kQueuedFrame, 30}, {"copy", 10}, {"wait", 20}}));
}

TEST(CriticalPath, GivesNoCodeTheTimeOfAWaitThatOnlyTheKernelSaw) {
  Story story(1);
  story.exit(0, 100ms);
  story.see(0, "parse", Activity::kUser, 90ms, 10ms);
  story.profile.usage = {{.time = 100ms, .user = 30ms, .blocked = 70ms}};
  EXPECT_EQ(story.code(), (Shares{{"parse", 30}, {kUnknownWakerFrame, 70}}));
}

TEST(CriticalPath, IsKeptInBoundedMemoryWithItsSharesWhole) {
  Story story(1);
  story.exit(0, 100s);
  PathKeeper keeper;
  for (int second = 0; second < 100; ++second) {
    for (int tick = 0; tick < 1000; ++tick)
      story.see(0, tick % 4 == 0 ? "rare" : "often", Activity::kUser, second * 1s + tick * 1ms, 1ms);
    keeper.add(story.profile);
    story.profile.samples.clear();
    story.profile.wakes.clear();
  }
  keeper.put_path_in(story.profile);
  double rare = 0;
  for (const Sample& sample : story.profile.critical)
    rare += sample.stack == placeholder_stack(story.profile.stacks, "rare") ? sample.weight : 0;
  EXPECT_NEAR(rare / 1e9, 25, 1);
  EXPECT_LT(story.profile.critical.size(), 40'000U);
}

/// A turn passes among threads, and each reports its wakes as the runtime would. Another thread wakes others in vain.
struct Relay : Story {
  static constexpr int kRunners = 3;

  Relay(unsigned seed, int turns, Nanoseconds longest_unreported)
      : Story(kRunners + 1), random(seed), longest(longest_unreported) {
    for (ThreadId thread = 1; thread <= kRunners; ++thread) create(thread, 0ns);
    ThreadId runner = 0;
    for (Nanoseconds time{}; turns-- > 0;) {
      // Runs of very short turns lie between long ones.
      const Nanoseconds work = draw(runner == 0 && random() % 8 == 0 ? 3ms : 100us);
      const Nanoseconds delay = draw(30us);
      const ThreadId next = random() % kRunners;
      truth[{runner, PathState::kRunning}] += work;
      truth[{next, next == runner ? PathState::kWaiting : PathState::kQueued}] += delay;
      idle_since[runner] = time += work;
      end_wait(kRunners, runner, time, time + 1ns);
      end_wait(next, runner, time, time + delay);
      runner = next;
      profile.elapsed = time += delay;
    }
    report(runner, {{.trail = trails[runner]}});
    Wake& last = profile.wakes.back();
    last.began = last.released = last.ended = profile.elapsed;
    last.release = Release::kExit;
    profile.elapsed += 1ns;
    truth[{runner, PathState::kRunning}] += 1ns;
  }

  Nanoseconds draw(Nanoseconds most) { return Nanoseconds(2 + random() % most.count()); }

  void end_wait(ThreadId thread, ThreadId waker, Nanoseconds released, Nanoseconds ended) {
    const protocol::Release release = thread == waker ? protocol::Release::kOutside : protocol::Release::kWaker;
    const runtime::EndedWait wait{
        {idle_since[thread].count(), released.count(), trails[waker], static_cast<int>(waker) + 1, release},
        ended.count()};
    idle_since[thread] = ended;
    if (must_report(wait, longest.count())) return report(thread, wait);
    trails[thread] = trail_behind(wait, static_cast<int>(thread) + 1, random());
  }

  void report(ThreadId thread, const runtime::EndedWait& wait) {
    constexpr Activity kDoings[] = {Activity::kUser, Activity::kRunQueue, Activity::kPipe};
    const auto& [began, released, trail, waker, release] = wait.news;
    Wake& stored = wake(thread, Nanoseconds(began), Nanoseconds(released), Nanoseconds(wait.ended),
                        static_cast<Release>(release), std::max(waker, 1) - 1);
    if (trail.tid != 0) {
      stored.shortcut = {trail.tid,     Nanoseconds(trail.from),         Nanoseconds(trail.to),
                         trail.witness, Nanoseconds(trail.witnessed_at), kDoings[static_cast<int>(trail.doing)]};
    }
    trails[thread] = {};
  }

  /// As a share of the run.
  [[nodiscard]] double worst_error() const {
    auto errors = truth;
    for (const PathPiece& piece : critical_path(profile)) errors[{piece.thread, piece.state}] -= piece.to - piece.from;
    Nanoseconds worst{};
    for (const auto& [what, error] : errors) worst = std::max(worst, std::chrono::abs(error));
    return to_seconds(worst) / to_seconds(profile.elapsed);
  }

  std::mt19937_64 random;
  Nanoseconds longest;
  Nanoseconds idle_since[kRunners + 1]{};
  protocol::Trail trails[kRunners + 1]{};
  std::map<std::pair<ThreadId, PathState>, Nanoseconds> truth;
};

RC_GTEST_PROP(CriticalPath, IsExactWhenEveryWakeIsStored, (unsigned seed)) {
  RC_ASSERT(Relay(seed, *rc::gen::inRange(1, 60), 0ns).worst_error() == 0);
}

TEST(CriticalPath, FavoursNothingWhenMostWakesAreLeftOut) {
  for (const Nanoseconds longest : {2ms, 5ms}) {
    const Relay relay(1, 100'000, longest);
    EXPECT_LT(relay.profile.wakes.size(), 20'000U);
    EXPECT_LT(relay.worst_error(), 0.02);
  }
}

RC_GTEST_PROP(CriticalPath, CoversTheRunOnceWhateverTheWakesSay, (unsigned seed)) {
  Story story(3);
  std::mt19937 random(seed);
  const auto moment = [&] { return 1ms * (random() % 120); };
  for (int count = *rc::gen::inRange(0, 40); count > 0; --count) {
    std::array times = {moment(), moment(), moment()};
    std::ranges::sort(times);
    Wake& wake =
        story.wake(random() % 3, times[0], times[1], times[2], static_cast<Release>(random() % 6), random() % 3);
    const auto tid = [&] { return static_cast<int>(random() % 5); };
    if (random() % 3 == 0)
      wake.shortcut = {tid(), moment(), moment(), tid(), moment(), static_cast<Activity>(random() % 5)};
    story.see(random() % 3, "seen", static_cast<Activity>(random() % 6), moment(), moment()).untraced =
        random() % 2 == 0;
  }
  story.profile.elapsed = 100ms;
  Nanoseconds reached{};
  for (const Sample& sample : path_samples(story.profile, critical_path(story.profile))) {
    RC_ASSERT(sample.time - Nanoseconds(std::llround(sample.weight)) == reached);
    reached = sample.time;
  }
  RC_ASSERT(reached == story.profile.elapsed);
}

}  // namespace
}  // namespace causal::offcpu
