#include <gmock/gmock.h>

#include <map>
#include <random>

#include "report/html/flame_graph.h"
#include "report/html/labels.h"
#include "report/html/track_events.h"

namespace causal::report {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Labels, LoseTheirArgumentsThenTheirScopes) {
  EXPECT_THAT(shorter_names("db::log::Writer::add(db::Slice const&) const"),
              ElementsAre("db::log::Writer::add", "Writer::add", "add"));
  EXPECT_THAT(shorter_names("void std::vector<int, std::allocator<int> >::grow<int>(int&&)"),
              ElementsAre("void std::vector::grow", "vector::grow", "grow"));
  EXPECT_THAT(shorter_names("(anonymous namespace)::fetch(int)"), ElementsAre("fetch"));
  EXPECT_THAT(shorter_names("a::Queue<T>::operator<<(T)"),
              ElementsAre("a::Queue::operator<<", "Queue::operator<<", "operator<<"));
  EXPECT_EQ(shorter_names("a::run() const::{lambda(int)#1}::operator()(int) const").back(),
            "run::{lambda#1}::operator()");
  EXPECT_THAT(shorter_names("<app::Log as core::fmt::Write>::flush"),
              ElementsAre("app::Log::flush", "Log::flush", "flush"));
  EXPECT_THAT(shorter_names("net/http.(*Server).Serve"),
              ElementsAre("net/http.*Server.Serve", "*Server.Serve", "Serve"));
  EXPECT_THAT(shorter_names("java.util.HashMap.get"), ElementsAre("HashMap.get", "get"));
  EXPECT_THAT(shorter_names("parse (service.py)"), ElementsAre("parse"));
  EXPECT_THAT(shorter_names("<module> (service.py)"), ElementsAre("<module>"));
  EXPECT_THAT(shorter_names("Shop.sort.<locals>.<lambda> (service.py)"),
              ElementsAre("Shop.sort.<lambda>", "sort.<lambda>"));
  EXPECT_THAT(shorter_names("std::operator<<char, std::allocator<char> >"), ElementsAre("std::operator<", "operator<"));
  EXPECT_THAT(shorter_names("app.Order.<init>"), ElementsAre("Order.<init>"));
  for (const char* name :
       {"main", "libz.so.1+0x4970", "cc1 parser.c", "[truncated]", "broken<(", "a::b, c::d>", "", "python3.11"})
    EXPECT_THAT(shorter_names(name), IsEmpty()) << name;
}

TEST(Labels, KeepAsMuchAsFits) {
  EXPECT_EQ(fitting_name("db::Writer::append()", 20), "db::Writer::append()");
  EXPECT_EQ(fitting_name("db::Writer::append()", 15), "Writer::append");
  EXPECT_EQ(fitting_name("db::Writer::append()", 5), "appe…");
}

TrackEvent event_at(Nanoseconds begin, Nanoseconds end, Activity activity, std::uint32_t doing = 1) {
  return {.activity = activity,
          .doing = doing,
          .begin = begin,
          .end = end,
          .weight = static_cast<double>((end - begin).count())};
}

TEST(TrackEvents, TimeInTheQueueGoesWhereTheThreadDidNothingElse) {
  // Each turn on a core is known to have cost 9 ms in the queue, in three parts that all end with it.
  std::vector<TrackEvent> events{event_at(0ms, 1ms, Activity::kUser), event_at(21ms, 521ms, Activity::kSleep)};
  for (const Nanoseconds turn : {10ms, 20ms}) {
    events.push_back(event_at(turn, turn + 1ms, Activity::kUser));
    events.insert(events.end(), 3, event_at(turn - 2ms, turn + 1ms, Activity::kRunQueue));
  }
  sort_by_track(events);
  place_untimed(events);
  Nanoseconds reached{};
  for (const TrackEvent& event : events) {
    EXPECT_EQ(event.begin, reached);
    EXPECT_DOUBLE_EQ(event.weight, static_cast<double>((event.end - event.begin).count()));
    reached = event.end;
  }
  EXPECT_EQ(reached, 521ms);
}

TEST(TrackEvents, WaitsThatNobodySawAreNotOneLongWait) {
  std::vector<TrackEvent> events{event_at(1s, 2s, Activity::kUser), event_at(8s, 9s, Activity::kOtherWait)};
  place_untimed(events);
  EXPECT_EQ(events[1].begin, 1s);
  EXPECT_EQ(events[1].weight, 1e9);
}

TEST(TrackEvents, KeepTheirSumsAndTheirLongWaitsHoweverFewAreLeft) {
  std::mt19937 random(1);
  std::vector<TrackEvent> events{event_at(1s, 9s, Activity::kLock, 9), event_at(9s, 17s, Activity::kLock, 9)};
  for (int count = 0; count < 20'000; ++count) {
    const Nanoseconds begin(random() % 4'000'000'000);
    const auto activity = static_cast<Activity>(random() % 4);
    events.push_back(
        event_at(begin, begin + Nanoseconds(random() % 400'000), activity, static_cast<std::uint32_t>(activity)));
    events.back().thread = 1 + random() % 3;
  }
  const auto sums = [&] {
    std::map<std::pair<ThreadId, std::uint32_t>, double> weights;
    for (const TrackEvent& event : events) weights[{event.thread, event.doing}] += event.weight;
    for (auto& [key, weight] : weights) weight = std::round(weight);
    return weights;
  };
  const auto before = sums();
  sort_by_track(events);
  place_untimed(events);
  EXPECT_EQ(coarsen(events, events.size()), 0ns);
  EXPECT_EQ(coarsen(events, 500), 128ms);
  EXPECT_LE(events.size(), 500);
  EXPECT_EQ(sums(), before);
  EXPECT_EQ(events[0].end, 9s);
  EXPECT_TRUE(
      std::ranges::is_sorted(events, {}, [](const TrackEvent& one) { return std::pair(one.thread, one.begin); }));
  coarsen(events, 1);
  EXPECT_EQ(events.size(), before.size());
}

TEST(FlameGraph, MarksTheKernelsFramesButNotTheirNamesakes) {
  Profile profile{.origin = Origin::kRecord, .threads = {{1, 1, "main"}}};
  const auto frame = [&](const char* function, const char* module) {
    return profile.stacks.intern(Frame{.function = function, .module = module});
  };
  const Stack stack{frame("schedule", "app"), frame("do_syscall_64", kKernelModule), frame("schedule", kKernelModule)};
  profile.samples.push_back({0, profile.stacks.intern(stack), Activity::kKernel, 1ms, 1e6});
  for (const bool reverse : {false, true}) {
    const std::string svg = flame_document(profile, View::kCpu, {.reverse = reverse});
    EXPECT_THAT(svg, HasSubstr("do_syscall_64\nin the kernel, total"));
    EXPECT_THAT(svg, HasSubstr("schedule\ntotal"));
    EXPECT_EQ(svg.find("schedule\nin the kernel") < svg.find("schedule\ntotal"), reverse);
  }
}

}  // namespace
}  // namespace causal::report
