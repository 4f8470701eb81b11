#include <fnmatch.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "libcausal/base/process_glob.h"
#include "libcausal/profile/merge.h"
#include "libcausal/profile/process_names.h"
#include "libcausal/profile/process_roster.h"
#include "libcausal/profile/profile_encoder.h"
#include "libcausal/profile/profile_reader.h"

namespace causal {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

/// Spaces set arguments apart, and `~` is a space within one.
std::string line_of(std::string text) {
  std::ranges::replace(text, ' ', '\0');
  std::ranges::replace(text, '~', ' ');
  return text + '\0';
}

Profile profile_of_steps(const std::vector<std::string>& lines) {
  Profile profile{.origin = Origin::kRecord};
  for (const std::string& line : lines) {
    const int pid = static_cast<int>(profile.processes.size()) + 1;
    profile.processes.push_back({pid, 1, command_of(line_of(line))});
    const std::string name(command::file_name(profile.processes.back().command.front()));
    profile.threads.push_back({pid, pid, name, pid - 1});
    profile.usage.push_back({.thread = static_cast<ThreadId>(pid - 1)});
  }
  return profile;
}

TEST(ProcessNames, SayWhatAStepWorksOn) {
  const std::pair<const char*, const char*> cases[] = {
      {"/usr/lib/gcc/cc1 -quiet -imultiarch x86_64-linux-gnu -MD a.d src/parser.c -o /tmp/ccA1b2C3.s", "cc1 parser.c"},
      {"ccache /usr/bin/c++ -MD -MT a.cpp.o -MF a.cpp.o.d -o a.cpp.o -c /src/a.cpp", "ccache c++ a.cpp"},
      {"as --64 -o obj/parser.o /tmp/ccA1b2C3.s", "as parser.o"},
      {"gcc a.o b.o -o app", "gcc app"},
      {"python3 -u tools/tables.py unicode", "python3 tables.py unicode"},
      {"python3 -m pytest -x", "python3 pytest"},
      {"/bin/sh -c cd~/src~&&~gcc~-c~a.c", "sh -c gcc a.c"},
      {"sh -c sleep~1~&~sleep~2;~wait", "sh -c sleep 1"},
      {"pgbench -c 8 -T 10 shop", "pgbench shop"},
      {"make -j2", "make"},
      {"sleep 0.5", "sleep 0.5"},
      {"app --token x postgres://ann:secret@db", "app"},
      {"php-fpm:~master~process~(/etc/php.conf)   ", "php-fpm: master process (/etc/php.conf)"}};
  for (const auto& [line, name] : cases) EXPECT_THAT(process_names(profile_of_steps({line})), ElementsAre(name));
}

TEST(ProcessNames, TellNamesakesApart) {
  EXPECT_THAT(process_names(profile_of_steps({"cc1 net/src/main.c", "cc1 disk/src/main.c", "step --name a --ms 5",
                                              "step --name b --ms 5", "as /tmp/ccAAAAAA.s", "as /tmp/ccBBBBBB.s"})),
              ElementsAre("cc1 main.c (net)", "cc1 main.c (disk)", "step a", "step b", "as", "as"));
}

TEST(ProcessNames, LabelThreadsOnlyAmongSeveralPrograms) {
  EXPECT_THAT(thread_labels(profile_of_steps({"server a.conf", "server a.conf"})), ElementsAre("server", "server"));
  Profile profile = profile_of_steps({"make all", "cc1 a.c", "cc1 b.c"});
  profile.threads.insert(profile.threads.end(), {{2, 7, "gc", 1}, {3, 8, "gc", 2}, {3, 9, "reader", 2}});
  EXPECT_THAT(thread_labels(profile),
              ElementsAre("make all", "cc1 a.c", "cc1 b.c", "gc in cc1 a.c", "gc in cc1 b.c", "reader"));
  EXPECT_EQ(stack_roots(profile).front(), "make");
}

TEST(ProcessNames, ExistWithoutProcesses) {
  const Profile old{.command = {"make", "--token", "x", "all"}, .threads = {{5, 5, "make"}, {6, 6, "cc1"}}};
  const Profile read = decode_profile(encode_profile(old), "old");
  EXPECT_EQ(command_line(read, 0), "make --token *** all");
  EXPECT_EQ(command_line(read, 1), "cc1");
  EXPECT_THAT(process_names(read), ElementsAre("make all", "cc1"));
}

TEST(Processes, AreStoredAndMerged) {
  Profile profile = decode_profile(encode_profile(profile_of_steps({"make", "cc1 a.c"})), "one");
  merge(profile, profile_of_steps({"make", "cc1 b.c"}));
  EXPECT_THAT(process_names(profile), ElementsAre("make", "cc1 a.c", "cc1 b.c"));
  profile.threads[0].process = 3;
  EXPECT_ANY_THROW(decode_profile(encode_profile(profile), "broken"));
}

TEST(ProcessRoster, HasAnEntryForEachProgram) {
  Profile profile;
  ProcessRoster roster(profile);
  roster.note_fork(2, 1, line_of("make"), 0ms);
  roster.note_exec(2, 1, line_of("sh -c gcc"), 1ms);
  roster.observe(2, 0, line_of("gcc --token x"));
  roster.note_exec(2, 1, line_of("gcc --token x"), 2ms);
  roster.note_fork(3, 1, line_of("make"), 0ms);
  roster.note_exec(3, 1, line_of("ld"), 1s);
  EXPECT_THAT(profile.processes,
              ElementsAre(Process{2, 1, {"sh", "-c", "gcc"}}, Process{2, 1, {"gcc", "--token", "***"}},
                          Process{3, 1, {"make"}}, Process{3, 1, {"ld"}}));
}

TEST(ProcessRoster, KeepsThePartOfATitleThatLasts) {
  Profile profile;
  ProcessRoster roster(profile);
  roster.note_fork(2, 1, line_of("postgres -D data"), 0ms);
  for (const char* status : {"idle", "idle~in~transaction", "UPDATE"})
    roster.observe(2, 0, line_of(std::string("postgres:~ann~shop~") + status + "  "));
  EXPECT_THAT(profile.processes, ElementsAre(Process{2, 1, {"postgres: ann shop"}}));
}

TEST(ProcessRoster, NeverReadsArgumentsThatWereEdited) {
  Profile profile;
  ProcessRoster roster(profile);
  roster.note_exec(2, 1, line_of("app ann:hunter2@db"), 0ms);
  roster.observe(2, 0, line_of("app ann hunter2@db"));
  roster.note_fork(3, 2, line_of("app ann hunter2@db"), 0ms);
  roster.note_fork(4, 2, line_of("app ann hunter2@db"), 0ms);
  roster.observe(4, 0, line_of("spare   hunter2@db"));
  EXPECT_THAT(profile.processes, ElementsAre(Process{2, 1, {"app", "ann:***@db"}}, Process{3, 2, {"app", "ann:***@db"}},
                                             Process{4, 2, {"spare"}}));
}

TEST(ProcessNames, AreOneForTheProcessesOfAServerThatDoOneJob) {
  Profile profile = profile_of_steps({"db:~ann~10.0.0.1(501)", "db:~ann~10.0.0.1(502)~idle", "db:~walwriter"});
  for (Thread& thread : profile.threads) thread.name = "db";
  EXPECT_THAT(stack_roots(profile), ElementsAre("db: ann 10.0.0.1(*)", "db: ann 10.0.0.1(*)", "db: walwriter"));
}

TEST(ProcessGlob, MayBeAnyNameThatAReportGives) {
  const std::vector<std::string> lines{"cc1 net/main.c", "cc1 disk/main.c", "step --name=a", "step --name=b",
                                       "db:~walwriter"};
  const std::vector<std::string> names = process_names(profile_of_steps(lines));
  for (std::size_t name = 0; name < names.size(); ++name) {
    for (std::size_t line = 0; line < lines.size(); ++line)
      EXPECT_EQ(command::matches_process(names[name], line_of(lines[line])), name == line) << names[name];
  }
  EXPECT_TRUE(command::matches_process("db: ann", line_of("db:~ann~idle")));
  EXPECT_FALSE(command::matches_process("db: an", line_of("db:~ann~idle")));
}

TEST(ProcessGlob, FitsTheLineOrItsShortForms) {
  const std::string line = line_of("/usr/lib/cc1 -quiet src/parser.c");
  for (const char* glob : {"*parser.c*", "cc1 *", "/usr/*/cc1 -quiet *.[ch]", "cc1 parser.c", "cc? p*.c"})
    EXPECT_TRUE(command::matches_process(glob, line)) << glob;
  for (const char* glob : {"parser.c", "cc1 lexer.c", "lib/cc1 *", "*.[!c]", ""})
    EXPECT_FALSE(command::matches_process(glob, line)) << glob;
}

RC_GTEST_PROP(ProcessGlob, AgreesWithFnmatch, ()) {
  std::string glob;
  for (int left = *rc::gen::inRange(0, 5); left > 0; --left)
    glob += *rc::gen::element<std::string>("a", "b", "*", "?", "[ab]", "[!a]", "[a-c]", "[]a]", "\\*", "/");
  const auto text = *rc::gen::resize(4, rc::gen::container<std::string>(rc::gen::elementOf(std::string("abc*]/"))));
  RC_ASSERT(command::fits_glob(glob, text) == (fnmatch(glob.c_str(), text.c_str(), 0) == 0));
}

}  // namespace
}  // namespace causal
