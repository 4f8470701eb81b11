#include "report/findings/time_summary.h"

#include <gmock/gmock.h>

#include <sstream>

#include "report/findings/places.h"
#include "report/text/time_text.h"
#include "report/text/top_screen.h"

namespace causal::report {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class TimeReport : public testing::Test {
 protected:
  TimeReport() {
    profile_.origin = Origin::kRecord;
    profile_.elapsed = 10s;
    profile_.cores = 2;
    profile_.threads = {{1, 1, "main"}, {1, 2, "writer"}, {1, 3, "writer"}};
  }

  StackId stack(const std::vector<std::string>& functions) {
    Stack frames;
    for (const std::string& name : functions)
      frames.push_back(profile_.stacks.intern(Frame{name, "a.c", 1, "a", false, true}));
    return profile_.stacks.intern(frames);
  }

  /// One observation for each millisecond.
  Sample& add(ThreadId thread, const std::vector<std::string>& functions, Activity activity, Nanoseconds time) {
    Usage& usage = profile_.usage.emplace_back(Usage{.thread = thread});
    (is_blocked(activity) ? usage.blocked : activity == Activity::kRunQueue ? usage.runqueue : usage.user) = time;
    return profile_.samples.emplace_back(Sample{thread,
                                                stack(functions),
                                                activity,
                                                {},
                                                static_cast<double>(time.count()),
                                                static_cast<std::uint32_t>(time / 1ms)});
  }

  Profile profile_;
};

TEST_F(TimeReport, RecursionCountsOnceAndSharesHaveIntervals) {
  add(0, {"main", "walk", "walk"}, Activity::kUser, 6s);
  add(0, {"main"}, Activity::kUser, 4s);
  const TimeSummary summary = summarize_time(profile_);
  const FunctionCost& walk = summary.cpu.by_self.front();
  EXPECT_EQ(walk.function, "walk");
  EXPECT_NEAR(walk.total.percent, 60, 1e-9);
  EXPECT_NEAR(walk.self.low, 59.04, 0.01);
  EXPECT_NEAR(walk.self.high, 60.96, 0.01);
  EXPECT_THAT(summary.bottleneck, HasSubstr("bound by the CPU"));
  EXPECT_THAT(summary.warnings, testing::IsEmpty());
}

TEST_F(TimeReport, WaitsInOneHelperAreToldApartByTheirCallers) {
  add(1, {"main", "commit", "latch", "poll"}, Activity::kCondition, 5s);
  add(1, {"main", "lock_row", "latch", "poll"}, Activity::kCondition, 4s);
  for (int rare = 0; rare < 100; ++rare)
    add(2, {"main", "rare" + std::to_string(rare), "latch", "poll"}, Activity::kCondition, 10ms);
  const WaitGraph graph = summarize_time(profile_).waits;
  std::vector<std::string> labels;
  for (const WaitSite& site : graph.stuck) labels.push_back(graph.places[site.place].label);
  EXPECT_THAT(labels, testing::ElementsAre("poll (a.c:1) from commit", "poll (a.c:1) from lock_row",
                                           "poll (a.c:1) from other callers"));
}

TEST_F(TimeReport, TheSmallStepsOfABuildShareARowForEachProgram) {
  profile_.threads.clear();
  for (int step = 0; step < 100; ++step) {
    profile_.processes.push_back({step, 0, {"cc1", std::to_string(step) + ".c"}});
    profile_.threads.push_back({step, step, "cc1", step});
    add(step, {"main"}, Activity::kUser, step == 50 ? 1s : 10ms);
  }
  std::ostringstream out;
  write_time_overview(out, summarize_time(profile_), {});
  EXPECT_THAT(out.str(), testing::AllOf(HasSubstr("cc1 50.c"), HasSubstr("92 more of cc1")));
}

TEST_F(TimeReport, ThreadsThatTakeTurnsAreBlamedOnWhatTheTurnIsFor) {
  for (const ThreadId writer : {1, 2}) {
    add(writer, {"put", "sync"}, Activity::kDisk, 3s);
    add(writer, {"put", "queue"}, Activity::kCondition, 4s).cause = {3 - writer, stack({"put", "sync"}),
                                                                     Activity::kDisk};
    add(writer, {"put", "queue"}, Activity::kCondition, 3s).cause = {3 - writer, stack({"put", "queue"}),
                                                                     Activity::kCondition};
  }
  const TimeSummary summary = summarize_time(profile_);
  const WaitSite& queue = summary.waits.stuck.front();
  ASSERT_EQ(queue.root_causes.size(), 1);
  EXPECT_NEAR(queue.root_causes.front().percent, 100, 1e-6);
  EXPECT_THAT(summary.bottleneck, HasSubstr("another writer thread's sync"));
}

TEST_F(TimeReport, ASleeperIsIdleUnlessOthersWaitForIt) {
  add(0, {"tick"}, Activity::kSleep, 10s).idle = true;
  add(1, {"hold"}, Activity::kSleep, 10s).idle = true;
  add(2, {"want"}, Activity::kLock, 9s).cause = {1, stack({"hold"}), Activity::kSleep};
  const WaitGraph graph = summarize_time(profile_).waits;
  ASSERT_EQ(graph.idle.size(), 1);
  EXPECT_THAT(graph.places[graph.idle.front().place].label, HasSubstr("tick"));
  EXPECT_NEAR(graph.stuck_seconds, 19, 1e-9);
}

TEST_F(TimeReport, TellsAShortageOfCoresFromAQuota) {
  add(0, {"main"}, Activity::kUser, 3s);
  add(0, {"main"}, Activity::kRunQueue, 7s);
  EXPECT_THAT(summarize_time(profile_).bottleneck, HasSubstr("short of cores"));
  profile_.usage.back().throttled = 6s;
  EXPECT_THAT(summarize_time(profile_).bottleneck, HasSubstr("quota"));
}

TEST_F(TimeReport, WarnsOfFewSamplesAndOfStacksCutShort) {
  add(0, {kTruncatedFrame, "deep"}, Activity::kUser, 20ms);
  EXPECT_THAT(summarize_time(profile_).warnings, testing::ElementsAre(HasSubstr("too few"), HasSubstr("cut short")));
}

TEST_F(TimeReport, NamesCannotSteerTheTerminal) {
  profile_.threads[0].name = "\033[2J";
  add(0, {"\033]0;title\a"}, Activity::kUser, 1s);
  add(0, {"\033]0;title\a"}, Activity::kLock, 9s).cause = {0, stack({"\033c"})};
  const TimeSummary summary = summarize_time(profile_);
  std::ostringstream text;
  write_time_overview(text, summary);
  write_time_details(text, summary);
  text << draw_top(summary, {.title = "\033c"}, {});
  EXPECT_THAT(text.str(), testing::Not(HasSubstr("\033")));
}

TEST(BriefName, DropsParametersAndTemplateArguments) {
  EXPECT_EQ(brief_name("(anonymous namespace)::Map<int, Box<char> >::find(int) const"), "Map::find");
  EXPECT_EQ(brief_name("<T as core::Drop>::drop"), "<T as core::Drop>::drop");
}

}  // namespace
}  // namespace causal::report
