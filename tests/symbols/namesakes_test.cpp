#include <gmock/gmock.h>

#include "tests/symbols/symbols_fixture.h"

namespace causal::symbols {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

class Namesake : public Symbols {
 protected:
  /// Sources that each have a private `process`, and one that is the only one with its `helper`.
  void build(const std::string& command, const std::string& attribute, const std::string& first = "parser.c",
             const std::string& second = "writer.c") {
    const auto source = [&](const std::string& entry, const std::string& factor) {
      return "extern volatile int sink;\nstatic " + attribute + " void process(int x) { sink = x * " + factor +
             "; }\nvoid " + entry + "(int x) { process(x); sink = 0; }\n";
    };
    ASSERT_TRUE(shell("mkdir -p a b"));
    write(first, source("parse", "3"));
    write(second, source("emit", "7"));
    write("main.c",
          "volatile int sink; void parse(int), emit(int);\nstatic __attribute__((noinline)) void helper(void) "
          "{ sink = 1; }\nint main() { helper(); parse(sink); emit(sink); }\n");
    ASSERT_TRUE(shell(command + " -O2 main.c " + first + " " + second + " -o program"));
    load("program");
  }

  void expect_told_apart(const std::string& first = "parser.c:process",
                         const std::string& second = "writer.c:process") {
    EXPECT_THAT(function("process").names, ElementsAre(first, second));
    for (const std::string& name : {first, second}) {
      const FunctionMatch match = function(name);
      ASSERT_THAT(match.names, ElementsAre(name));
      EXPECT_EQ(symbolizer.frames_at(match.ranges.at(0).begin).front().function, name);
    }
    EXPECT_THAT(function("main.c:process").ranges, IsEmpty());
    EXPECT_THAT(function("helper").names, ElementsAre("helper"));
  }
};

TEST_F(Namesake, IsNamedAfterItsSource) {
  for (const char* command : {"gcc -g", "gcc", "gcc -g -flto", "gcc -g -gsplit-dwarf", "g++ -g -xc++", "g++ -xc++"}) {
    SCOPED_TRACE(command);
    build(command, "__attribute__((noinline))");
    expect_told_apart();
  }
}

TEST_F(Namesake, IsFoundWhereItWasInlined) {
  for (const std::string compiler : {"gcc", "clang"}) {
    if (!has_tool(compiler)) continue;
    build(compiler + " -g", "inline");
    expect_told_apart();
  }
}

TEST_F(Namesake, GetsAsMuchOfItsPathAsItNeeds) {
  build("gcc -g", "__attribute__((noinline))", "a/util.c", "b/util.c");
  expect_told_apart("a/util.c:process", "b/util.c:process");
}

TEST_F(Namesake, IsNoCopyOfAHeadersFunction) {
  write("list.h", "static __attribute__((noinline)) int length(char* p) { return *p ? 1 + length(p + *p) : 0; }\n");
  write("one.c", "#include \"list.h\"\nint one(char* p) { return length(p) + 1; }\n");
  write("two.c", "#include \"list.h\"\nint main(int n, char** p) { return length(*p) + n; }\n");
  ASSERT_TRUE(shell("gcc -O2 -g one.c two.c -o program"));
  load("program");
  EXPECT_THAT(function("length").entries, SizeIs(2));
  EXPECT_THAT(function("length").names, ElementsAre("length"));
}

TEST_F(Symbols, NamesEveryFunctionThatWasFoldedIntoOne) {
  if (!has_tool("ld.lld")) GTEST_SKIP() << "lld is not installed";
  write("folded.cpp", R"(
    #define KEPT __attribute__((noipa))
    extern "C" KEPT int hash_key(int x) { return x * 31 + 1; }
    extern "C" KEPT int hash_value(int x) { return x * 31 + 1; }
    extern "C" KEPT int lookup(int x) { return x * 17; }
    extern "C" int old_lookup(int) __attribute__((alias("lookup")));
    template <class T> KEPT long twice(T* p) { return 2 * (long)p; }
    int main(int n, char** p) { return hash_key(n) + hash_value(n) + old_lookup(n) + twice(p) + twice(&n); })");
  for (const std::string flags : {"-g", ""}) {
    ASSERT_TRUE(shell("g++ -O2 folded.cpp -o folded -ffunction-sections -fuse-ld=lld -Wl,--icf=all " + flags));
    load("folded");
    const auto frame_of = [&](const char* name) { return symbolizer.frames_at(function(name).entries.at(0)).back(); };
    for (const char* name : {"hash_key", "hash_value", "hash_key | hash_value"}) {
      EXPECT_EQ(frame_of(name), (Frame{"hash_key | hash_value", "", 0, "folded", false, true}));
    }
    EXPECT_EQ(frame_of("twice").function, "twice");
    EXPECT_EQ(frame_of("old_lookup").function, "lookup");
    EXPECT_EQ(frame_of("lookup").line, flags.empty() ? 0 : 5);
  }
}

}  // namespace
}  // namespace causal::symbols
