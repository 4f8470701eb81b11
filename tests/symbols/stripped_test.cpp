// What can still be said of a file that has lost its symbols or debug information.
#include <gmock/gmock.h>

#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/names.h"
#include "tests/symbols/symbols_fixture.h"

namespace causal::symbols {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class Stripped : public Symbols {
 protected:
  /// Gives the entry of `inner`.
  CodeAddress build_library(const std::string& flags = "") {
    write("engine.c", R"(
      #include <stdlib.h>
      static __attribute__((noipa)) int inner(const char* name) { return getenv(name) != 0; }
      static __attribute__((noipa)) int middle(const char* name) { return inner(name) + 1; }
      int open_table(const char* name) { return middle(name) * 2; })");
    EXPECT_TRUE(shell("gcc -O2 -g -shared -fPIC -Wl,--build-id=0xabcdef12 engine.c -o engine " + flags));
    load("engine");
    return function("inner").entries.at(0);
  }

  std::string name_at(CodeAddress address) { return symbolizer.frames_at(address).back().function; }
};

TEST_F(Stripped, FunctionIsDescribedByItsNeighbours) {
  const CodeAddress inner = build_library();
  EXPECT_EQ(symbolizer.describe_function(inner), "inner");
  ASSERT_TRUE(shell("strip engine"));
  load("engine");
  const std::string name = offset_name("engine", offset_of(inner));
  const std::string description = symbolizer.describe_function(inner + 1);
  EXPECT_THAT(description, testing::StartsWith(name + " [under open_table"));
#if defined(__x86_64__)
  EXPECT_EQ(description, name + " [under open_table; calls getenv]");
#endif
  EXPECT_EQ(name_at(inner), name);
  EXPECT_THAT(function(description).entries, ElementsAre(inner));
}

TEST_F(Stripped, FunctionThatIsCalledThroughAPointerIsDescribedByAStack) {
  write("table.c",
        "void leaf(void) {}\nstatic int step(int x) { return x + 1; }\nint (*steps[])(int) = {step};\nint walk(int x) "
        "{ return steps[0](x) "
        "+ 1; }\n");
  ASSERT_TRUE(shell("gcc -O2 -shared -fPIC table.c -o full && strip full -o table"));
  load("full");
  const CodeAddress step = function("step").entries.at(0);
  const CodeAddress stack[] = {function("leaf").entries.at(0), step + 1, function("walk").entries.at(0)};
  load("table");
  EXPECT_EQ(symbolizer.describe_function(step), name_at(step));
  EXPECT_EQ(symbolizer.describe_function(step, stack), name_at(step) + " [under walk]");
}

TEST_F(Stripped, FileMayHoldPackedSymbols) {
  if (!has_tool("xz")) GTEST_SKIP() << "xz is not installed";
  const CodeAddress inner = build_library();
  ASSERT_TRUE(
      shell("objcopy --only-keep-debug engine mini && objcopy -S -K inner mini && xz mini && strip engine && "
            "objcopy --add-section .gnu_debugdata=mini.xz engine whole && truncate -s -40 mini.xz && "
            "objcopy --add-section .gnu_debugdata=mini.xz engine cut"));
  load("whole");
  EXPECT_EQ(name_at(inner), "inner");
  load("cut");
  EXPECT_EQ(name_at(inner), offset_name("cut", offset_of(inner)));
}

TEST_F(Stripped, FileNeedsNoSectionsForItsExports) {
  for (const std::string style : {"gnu", "sysv"}) {
    build_library("-Wl,--hash-style=" + style);
    const std::vector<CodeAddress> entries = function("open_table").entries;
    std::string bytes = ElfFile::open(path("engine"))->read(0, UINT32_MAX);
    bytes.replace(0x28, 8, 8, '\0').replace(0x3c, 4, 4, '\0');  // Where the sections are, and how many.
    write("bare", bytes);
    load("bare");
    EXPECT_EQ(function("open_table").entries, entries);
  }
}

TEST_F(Stripped, FileHasItsDebugFileUnderTheRootOfItsProcess) {
  const CodeAddress inner = build_library();
  ASSERT_TRUE(shell("F=root/usr/lib/debug/.build-id/ab; mkdir -p $F && cp engine $F/cdef12.debug && strip engine"));
  symbolizer = Symbolizer();
  symbolizer.add_module(kProgram, "/opt/engine", true, path("engine"), path("root"));
  EXPECT_EQ(name_at(inner), "inner");
}

TEST_F(Stripped, FileMayBeInPerfsCache) {
  const CodeAddress inner = build_library();
  ASSERT_TRUE(shell("F=.debug/.build-id/ab/cdef12; mkdir -p $F && cp engine $F/elf && strip engine"));
  const std::string home = std::getenv("HOME") == nullptr ? "" : std::getenv("HOME");
  setenv("HOME", path("").c_str(), 1);
  load("engine");
  setenv("HOME", home.c_str(), 1);
  EXPECT_EQ(name_at(inner), "inner");
}

TEST_F(Stripped, SupplementIsFoundByItsIdAndNeverOfAnotherBuild) {
  if (!has_tool("dwz")) GTEST_SKIP() << "dwz is not installed";
  const std::string share = " && cp engine twin && dwz -m common -M /gone/common engine twin";
  build_library();
  ASSERT_TRUE(shell("true" + share));
  const auto file = ElfFile::open(path("engine"));
  const auto supplement = find_supplement(*file);
  ASSERT_NE(supplement, nullptr);
  const std::string id = supplement->build_id();
  const std::string by_id = ".build-id/" + id.substr(0, 2);
  ASSERT_TRUE(shell("mkdir -p " + by_id + " && mv common " + by_id + "/" + id.substr(2) + ".debug && mv engine kept"));
  ASSERT_TRUE(shell("g++ -g src/shapes.cpp -o engine" + share));
  EXPECT_EQ(find_supplement(*file), nullptr);
  EXPECT_NE(find_supplement(*file, {.debug = path("")}), nullptr);
}

TEST_F(Stripped, AssemblyNeedsNeitherTypesNorSizes) {
  write("kernel.s", ".text\n.globl first, second\nfirst: nop\nagain: nop\nret\nsecond: nop\nret\n");
  ASSERT_TRUE(shell("gcc -shared -nostdlib -Wl,-z,noexecstack kernel.s -o kernel"));
  load("kernel");
  const CodeAddress second = function("second").entries.at(0);
  EXPECT_EQ(name_at(second - 1), "first");
  EXPECT_EQ(name_at(second + 1), "second");
}

TEST_F(Stripped, FileThatWasOverwrittenLendsNoNames) {
  const CodeAddress inner = build_library();
  ASSERT_TRUE(shell("sed s/inner/other/g engine.c | gcc -O2 -g -shared -fPIC -xc - -o next"));
  load("engine");
  ASSERT_TRUE(shell("touch -d yesterday engine"));
  EXPECT_EQ(name_at(inner), "inner");
  load("engine");
  ASSERT_TRUE(shell("cp next engine"));
  EXPECT_EQ(name_at(inner), offset_name("engine", offset_of(inner)));
  EXPECT_THAT(function("other").ranges, IsEmpty());
}

}  // namespace
}  // namespace causal::symbols
