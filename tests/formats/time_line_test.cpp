#include <gmock/gmock.h>

#include <boost/json/parse.hpp>
#include <sstream>

#include "formats/firefox.h"
#include "formats/trace.h"

namespace causal::formats {
namespace {

using namespace std::chrono_literals;
using boost::json::value;
using testing::ElementsAre;

/// A shell waits for a compiler, which has no sample at the moment when it ends.
Profile small_build() {
  Profile profile{.origin = Origin::kRecord, .command = {"sh"}, .elapsed = 100ms};
  profile.processes = {{1, 0, {"sh"}}, {2, 1, {"cc1", "a.c"}}};
  profile.threads = {{1, 1, "sh", 0}, {2, 2, "cc1", 1}};
  const FrameId main = profile.stacks.intern(Frame{"main", "a.c", 3, "app"});
  const StackId waits = profile.stacks.intern(Stack{main, profile.stacks.intern(Frame{"wait4"})});
  const StackId works = profile.stacks.intern(Stack{main});
  profile.samples = {{0, waits, Activity::kChild, 90ms, 80e6},
                     {1, works, Activity::kUser, 15ms, 4e6},
                     {1, works, Activity::kUser, 60ms, 4e6}};
  profile.wakes = {{0, waits, Activity::kChild, 10ms, 89ms, 90ms, Release::kWaker, 1},
                   {0, waits, Activity::kSleep, 91ms, 95ms, 95ms, Release::kOutside}};
  return profile;
}

value exported(void (*write)(const Profile&, View, std::ostream&), const Profile& profile) {
  std::ostringstream out;
  write(profile, View::kWall, out);
  return boost::json::parse(out.str());
}

TEST(Trace, BothEndsOfAnArrowLieInASlice) {
  const value trace = exported(write_trace, small_build());
  std::vector<std::string> events;
  for (const value& event : trace.at("traceEvents").as_array()) {
    if (!event.as_object().contains("cat") || event.at("cat") != "wake") continue;
    std::ostringstream text;
    text << event.at("ph").as_string().c_str() << ' ' << event.at("tid") << ' ' << event.at("ts");
    events.push_back(text.str());
  }
  EXPECT_THAT(events, ElementsAre("X 2 89000", "s 2 89000", "X 1 90000", "f 1 90000"));
}

/// By thread and call path, in milliseconds.
std::map<std::string, double> call_paths(const value& file) {
  const value& shared = file.at("shared");
  const auto cell = [&](const char* table, const char* column, const value& row) -> const value& {
    EXPECT_EQ(shared.at(table).at("length"), shared.at(table).at(column).as_array().size());
    return shared.at(table).at(column).at(row.as_int64());
  };
  std::map<std::string, double> paths;
  for (const value& thread : file.at("threads").as_array()) {
    const value& samples = thread.at("samples");
    EXPECT_TRUE(
        std::ranges::is_sorted(samples.at("time").as_array(), {}, [](const value& time) { return time.as_double(); }));
    for (std::int64_t row = 0; row < samples.at("length").as_int64(); ++row) {
      std::string path;
      for (value call = samples.at("stack").at(row); !call.is_null(); call = cell("stackTable", "prefix", call)) {
        const value& name = cell("funcTable", "name", cell("frameTable", "func", cell("stackTable", "frame", call)));
        path.insert(0, ';' + std::string(shared.at("stringArray").at(name.as_int64()).as_string()));
      }
      if (!path.empty())
        paths[thread.at("name").as_string().c_str() + path] += samples.at("weight").at(row).as_double();
    }
  }
  return paths;
}

TEST(Firefox, KeepsEveryWeightAndJoinsAWaitToItsWaker) {
  const value file = exported(write_firefox, small_build());
  EXPECT_THAT(call_paths(file), ElementsAre(testing::Pair("cc1 a.c;main", testing::DoubleEq(8)),
                                            testing::Pair("sh;main;wait4;[child]", testing::DoubleEq(80))));
  EXPECT_EQ(file.at_pointer("/threads/0/markers/length"), 1);
  EXPECT_EQ(file.at_pointer("/threads/0/markers/data/0/flow"), file.at_pointer("/threads/1/markers/data/0/flow"));
  EXPECT_EQ(file.at_pointer("/threads/1/samples/stack"), boost::json::parse("[0, null, 0, null]"));
}

TEST(Firefox, EachProgramOfAProcessHasItsOwnTrack) {
  Profile profile = small_build();
  profile.threads[1].pid = profile.threads[1].tid = 1;
  const value file = exported(write_firefox, profile);
  EXPECT_EQ(file.at_pointer("/threads/1/pid"), "1.1");
  EXPECT_EQ(file.at_pointer("/threads/1/isMainThread"), true);
}

}  // namespace
}  // namespace causal::formats
