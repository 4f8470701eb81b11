#include "tests/formats/read_text.h"

namespace causal::formats {
namespace {

using namespace std::string_literals;

void expect_read(const std::string& text, const Weights& weights) {
  const Profile profile = read_bytes(text);
  EXPECT_EQ(weights_of(profile), weights) << text;
  EXPECT_EQ(warnings_of(profile), "") << text;
}

TEST(PerfScript, EveryChoiceOfFieldsGivesTheSameStack) {
  for (const auto& [header, weight] : std::initializer_list<std::pair<std::string, double>>{
           {"io: pool 2  31  8.000100:       5000 cycles:u: ", 5000},
           {"io: pool 2 30/31 [001] 8.000100200: 6000000000 cpu_core/cycles/u:", 6e9},
           {"io: pool 2    31 [001] 8.000100: sched:sched_switch: prev_comm=a prev_pid=1", 1},
           {"io: pool 2    31 U      8.000100: cycles:", 1},
           {"io: pool 2    31 cpu-clock: ", 1},
           {"io: pool 2    31     250000 cpu-clock: ", 250000},
           {"io: pool 2    31   3  8.000100: cycles:", 1},
           {"io: pool 2    31 [003] K     2026-03-01 14:30:00.000100 8.000100:         70 raw 0x3c:", 70},
           {"io: pool 2    31     250000 ", 250000},
           {"io: pool 2    30/31    ", 1}}) {
    const Profile profile = read_bytes(
        "# cmdline : perf\n" + header +
        "\n\t  4a0 Map<void (int)>::operator()+0x1f (inlined)\n\t  4a0 f(int) (/a (b)/c (deleted))\n  f.c:3\n"
        "\t  dd [unknown] ([unknown])\n\n");
    EXPECT_EQ(weights_of(profile), (Weights{{"io: pool 2;[unknown];f(int);Map<void (int)>::operator()", weight}}))
        << header;
    EXPECT_EQ(warnings_of(profile), "") << header;
    EXPECT_EQ(profile.threads.at(0).tid, 31);
  }
}

TEST(PerfScript, EventsAreNeverAdded) {
  const std::string text =
      "   add 1 1.000: 7 faults: 10 touch (/p)\n   add 1 1.001: 10 cpu_atom/cycles/: 20 sum (/p)\n   add 1 1.002: 20 "
      "cpu_core/cycles/: 20 sum (/p)\n";
  EXPECT_EQ(weights_of(read_bytes(text)), (Weights{{"add;sum", 30}}));
  EXPECT_THAT(warnings_of(read_bytes(text)), HasSubstr("--event"));
  EXPECT_EQ(weights_of(read_bytes(text, {"faults"})), (Weights{{"add;touch", 7}}));
  EXPECT_THAT(refusal_of(text, {"misses"}), HasSubstr("faults, cycles"));
}

TEST(PerfScript, BlankLinesSeparateSamplesWithoutHeaders) {
  EXPECT_EQ(weights_of(read_bytes("\n\t10 a\n\t20 main\n\n\n\t10 a\n\t20 main\n\n")), (Weights{{"main;a", 2}}));
}

TEST(PerfScript, FramesOfABrokenSampleJoinNoOther) {
  const Profile profile = read_bytes("p 1 1.000: 5 cycles:\n\t10 a (/p)\n\np 1 1.0#1 5 cycles\n\t20 b (/p)\n\n");
  EXPECT_EQ(weights_of(profile), (Weights{{"p;a", 5}}));
  EXPECT_THAT(warnings_of(profile), HasSubstr("line 4"));
}

TEST(PerfScript, OtherFieldsAroundALoneFrameAreNoPartOfItsName) {
  for (const char* before :
       {"", "    7ffd00001000 buffer+0x8 (/p)", "      1e05080021 |OP LOAD|LVL L1 hit              12",
        "prev_pid=1 ==> next_pid=2", " /user.slice"}) {
    for (const char* frame : {"add+0xe (/a (b)/p)", "add"}) {
      for (const char* after :
           {"", " ABI:2    AX:0x1 ", " ilen: 2 insn: 0f 05", "            1f00 4K", " =>   40 g (/p)"}) {
        expect_read("            prog    31     8.000100:          5 cycles: "s + before + "           401136 " +
                        frame + after + "\n",
                    {{"prog;add", 5}});
      }
    }
  }
  expect_read("prog 31 8.000100: 5 cycles:  401136 add+0xe (/p) 0x10/0x20/P/-/-/1\n", {{"prog;add", 5}});
}

TEST(PerfScript, WhatFollowsACallGraphIsNoFrameAndNoSample) {
  for (const char* header : {"prog    31     8.000100: cycles: \n", "prog    31 cycles: \n", "prog \n"}) {
    for (const char* after : {" ABI:2    AX:0x1  insn: 48 89\n", "            1f00 4K\n", " ilen: 3\n",
                              "\n|12    f();\n", "\n\tmain+4:\n\t0000000000401136\tinsn: 0f 05\n\n",
                              "\nprog    31     8.000100: \tmetric:    0.50  insn per cycle\n"}) {
      const std::string sample = header + "\t          401136 add\n\t          401200 main\n"s + after;
      expect_read(sample + sample, {{"prog;main;add", 2}});
    }
  }
}

TEST(PerfScript, ThreadsKeepNamesThatLookLikeOtherThings) {
  for (const char* fields : {"     8.000100:          1 cycles: ", " cycles: ", "          1 ", " "}) {
    std::string text;
    for (const char* name : {"prog", "prog", "pool 2", "# x", "#1", "dd"})
      text += name + std::string(fields) + "\n\t10 f\n\n";
    expect_read(text, {{"prog;f", 2}, {"pool 2;f", 1}, {"# x;f", 1}, {"#1;f", 1}, {"dd;f", 1}});
  }
}

TEST(PerfScript, SamplesWithoutCallGraphsNeedNoTimeAndNoEvent) {
  expect_read("            prog            401136 add\n            prog  ffffffff81000010 read\n",
              {{"prog;add", 1}, {"prog;read", 1}});
  expect_read("         7            401136 add (/p)\n         8            401136 add (/p)\n", {{"add", 15}});
}

TEST(PerfScript, TimesSinceTheSampleBeforeAddUp) {
  std::string text;
  for (const char* time : {"0.000", "0.500", "0.250", "0.250"}) text += "p 1 "s + time + ": cycles:\n\t10 f\n\n";
  EXPECT_EQ(read_bytes(text).elapsed, 1s);
}

}  // namespace
}  // namespace causal::formats
