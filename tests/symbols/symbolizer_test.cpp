#include "libcausal/symbols/symbolizer.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <random>

#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/names.h"
#include "tests/symbols/symbols_fixture.h"

namespace causal::symbols {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

struct Build {
  std::string name;
  std::string tool;  ///< The test is skipped without it.
  std::string command;
};

void PrintTo(const Build& build, std::ostream* out) { *out << build.command; }

class EveryBuild : public Symbols, public testing::WithParamInterface<Build> {
 protected:
  void expect_inlined_frames() {
    const Frame inner{"geometry::scale", path("src/shapes.cpp"), line_of("scale"), "shapes", true, true};
    const Frame outer{"geometry::Grid<int>::fill", inner.file, line_of("call scale"), "shapes", false, true};
    EXPECT_THAT(frames("scale"), ElementsAre(inner, outer));
    EXPECT_EQ(line("scale").ranges, function("scale").ranges);
    EXPECT_TRUE(function("scale").has_inlined_copies);
    EXPECT_THAT(function("Grid::fill").entries, ElementsAre(symbolizer.function_start(line("scale").ranges[0].begin)));
  }

  void expect_library_code_charged_to_its_caller() {
    const auto charged_to_the_line = [&](std::span<const Frame> stack) {
      return std::ranges::find(stack, true, &Frame::in_scope)->line == line_of("atoi");
    };
    const std::vector<AddressRange> ranges = line("atoi").ranges;
    EXPECT_EQ(symbolizer.ranges_where(ranges.at(0).begin, charged_to_the_line), ranges);
    EXPECT_FALSE(symbolizer.frames_at(function("atoi").ranges.at(0).begin).front().in_scope);
  }
};

TEST_P(EveryBuild, GivesExactLinesAndNames) {
  if (!has_tool(GetParam().tool)) GTEST_SKIP() << GetParam().tool << " is not installed";
  ASSERT_TRUE(
      shell("F='src/shapes.cpp -o shapes -O2 -g -ffunction-sections -Wl,--gc-sections'; " + GetParam().command));
  load();
  expect_inlined_frames();
  expect_library_code_charged_to_its_caller();
  EXPECT_THAT(frames("announce").back().function, testing::MatchesRegex("main::\\{lambda(@[0-9]+)?\\}"));
  EXPECT_THAT(function(frames("announce").back().function).entries, SizeIs(1));
  EXPECT_THAT(line("discarded").ranges, IsEmpty());
  EXPECT_THAT(line("no code").nearest_lines, Contains(line_of("atoi")));
  EXPECT_THAT(function("parse").entries, SizeIs(2));
  EXPECT_THAT(symbolizer.breakpoint_addresses(kProgram, "shapes.cpp", line_of("atoi")), SizeIs(1));
  EXPECT_EQ(symbolizer.plan_entry_patch(function("main").entries.at(0)).refusal, "");
}

const Build kBuilds[] = {
    {"Gcc", "g++", "g++ $F"},
    {"Dwarf4WithoutPie", "g++", "g++ $F -gdwarf-4 -fno-pie -no-pie"},
    {"Gold", "ld.gold", "g++ $F -fuse-ld=gold"},
    {"Lld", "ld.lld", "g++ $F -fuse-ld=lld"},
    {"Compressed", "g++", "g++ $F -gz"},
    {"Zstd", "objcopy", "g++ $F && objcopy --compress-debug-sections=zstd shapes"},
    {"Dwz", "dwz", "g++ $F && cp shapes twin && mkdir .dwz && dwz -m .dwz/common -r shapes twin"},
    {"StandardDwzInDebugFile", "dwz",
     "g++ $F && objcopy --only-keep-debug shapes lines && cp lines twin && dwz -5 -m common lines twin && "
     "objcopy --strip-all --add-gnu-debuglink=lines shapes"},
    {"Split", "g++", "g++ $F -gsplit-dwarf"},
    {"SplitDwarf4", "g++", "g++ $F -gsplit-dwarf -gdwarf-4"},
    {"LinkTimeOptimised", "g++", "g++ $F -flto"},
    {"DebugLink", "objcopy",
     "g++ $F -Wl,--build-id=none && objcopy --only-keep-debug shapes lines && "
     "objcopy --strip-all --add-gnu-debuglink=lines shapes"},
    {"MovedSources", "g++", "g++ $F && mv src elsewhere"},
    {"Clang", "clang++", "clang++ $F"},
    {"ClangDwarf4", "clang++", "clang++ $F -gdwarf-4"},
    {"ClangSplit", "clang++",
     "clang++ src/shapes.cpp -c -O2 -g -gsplit-dwarf -ffunction-sections && "
     "clang++ shapes.o -o shapes -Wl,--gc-sections"},
};
INSTANTIATE_TEST_SUITE_P(, EveryBuild, testing::ValuesIn(kBuilds), [](const auto& test) { return test.param.name; });

TEST_F(Symbols, NamesRustInBothManglings) {
  if (!has_tool("rustc")) GTEST_SKIP() << "rustc is not installed";
  for (const std::string flags : {"", "-C symbol-mangling-version=v0"}) {
    ASSERT_TRUE(shell("rustc -O -g src/shapes.rs " + flags));
    load();
    const LineMatch match = symbolizer.line_ranges(kProgram, "shapes.rs", line_of("scale", "shapes.rs"));
    std::vector<std::string> own;
    for (const Frame& frame : symbolizer.frames_at(match.ranges.at(0).begin)) {
      if (frame.in_scope) own.push_back(without_generics(frame.function) + ":" + std::to_string(frame.line));
    }
    EXPECT_THAT(own, ElementsAre("shapes::scale:" + std::to_string(line_of("scale", "shapes.rs")),
                                 "shapes::Grid::fill:" + std::to_string(line_of("call scale", "shapes.rs"))));
    EXPECT_THAT(function("Grid::fill").entries, SizeIs(1));
  }
}

TEST_F(Symbols, KeepsLinesWhenTheSplitFileIsLost) {
  ASSERT_TRUE(shell("g++ -O2 -g -gsplit-dwarf src/shapes.cpp -o shapes && rm *.dwo"));
  load();
  EXPECT_EQ(frames("scale").front().function, "geometry::Grid<int>::fill");
}

TEST_F(Symbols, NamesStrippedFunctionsByTheirStart) {
  ASSERT_TRUE(shell("g++ -O2 -g src/shapes.cpp -o shapes && strip shapes -o bare"));
  load();
  const std::vector<AddressRange> ranges = function("Grid::fill").ranges;
  const std::string name = offset_name("bare", offset_of(ranges.at(0).begin));
  load("bare");
  EXPECT_THAT(symbolizer.frames_at(ranges[0].end - 1), ElementsAre(Frame{name, "", 0, "bare", false, true}));
  EXPECT_EQ(function(name).ranges, ranges);
  EXPECT_FALSE(symbolizer.has_own_lines(kProgram));
}

TEST_F(Symbols, FindsFunctionsByEveryKindOfName) {
  ASSERT_TRUE(shell("g++ -O2 -g src/shapes.cpp -o shapes"));
  load();
  for (const char* name : {"fill", "geometry::Grid<int>::fill(int)", "shapes:fill", "_ZN8geometry4GridIiE4fillEi"}) {
    EXPECT_THAT(function(name).names, ElementsAre("geometry::Grid<int>::fill")) << name;
  }
  EXPECT_THAT(function("_Z5parsel").entries, SizeIs(1));
  EXPECT_THAT(function("other:fill").ranges, IsEmpty());
  EXPECT_THAT(function("ill").ranges, IsEmpty());
  EXPECT_THAT(function("prase").find_similar(), Contains("parse"));
  EXPECT_THAT(symbolizer.line_ranges(kProgram, "apes.cpp", line_of("scale")).files, IsEmpty());
}

TEST_F(Symbols, NamesLinkageStubs) {
  ASSERT_TRUE(shell("g++ -O2 src/shapes.cpp -o shapes"));
  load();
  const auto file = ElfFile::open(path("shapes"));
  const ElfFile::Section& stubs = *file->section(".plt");
  std::vector<Frame> named;
  for (std::uint64_t offset = 0; offset < stubs.size; offset += 16) {
    named.push_back(symbolizer.frames_at(code_address(kProgram, stubs.address + offset)).front());
  }
  if (file->section(".plt.sec") != nullptr) {
    named.push_back(symbolizer.frames_at(code_address(kProgram, file->section(".plt.sec")->address)).front());
  }
  EXPECT_THAT(named, Contains(testing::Field(&Frame::function, testing::AnyOf("puts@plt", "strtol@plt"))));
  EXPECT_THAT(named, testing::Each(testing::Field(&Frame::in_scope, false)));
}

TEST_F(Symbols, TakesADebugFileOnlyOfTheSameBuild) {
  ASSERT_TRUE(
      shell("g++ -O2 -g -Wl,--build-id=0xabcdef12 src/shapes.cpp -o shapes && mkdir -p .build-id/ab && "
            "objcopy --only-keep-debug shapes .build-id/ab/cdef12.debug && strip shapes"));
  const auto file = ElfFile::open(path("shapes"));
  EXPECT_NE(find_debug_file(*file, path("shapes"), {.debug = path("")}), nullptr);
  ASSERT_TRUE(shell("g++ -g src/shapes.cpp -o .build-id/ab/cdef12.debug"));
  EXPECT_EQ(find_debug_file(*file, path("shapes"), {.debug = path("")}), nullptr);
}

TEST_F(Symbols, OutlivesItsFile) {
  ASSERT_TRUE(shell("g++ -O2 -g src/shapes.cpp -o shapes"));
  load();
  std::filesystem::remove(path("shapes"));
  EXPECT_EQ(frames("scale").front().function, "geometry::scale");
  load();
  EXPECT_EQ(symbolizer.frames_at(code_address(kProgram, 0x1234)).front().function, "shapes+0x1234");
  EXPECT_THAT(function("main").ranges, IsEmpty());
}

TEST_F(Symbols, NamesEveryAddressOfADamagedFile) {
  ASSERT_TRUE(shell("g++ -O2 -g -ffunction-sections -Wl,--gc-sections src/shapes.cpp -o shapes"));
  load();
  const CodeAddress address = line("scale").ranges.at(0).begin;
  const std::string whole = ElfFile::open(path("shapes"))->read(0, UINT32_MAX);
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string bytes = whole;
    for (int flip = 0; flip < 30; ++flip) bytes[random() % bytes.size()] = static_cast<char>(random());
    write("damaged", round % 10 == 0 ? bytes.substr(0, random() % bytes.size()) : bytes);
    load("damaged");
    EXPECT_NE(symbolizer.frames_at(address).at(0).function, "");
    EXPECT_NO_THROW(line("scale"));
    for (const CodeAddress entry : function("parse").entries)
      EXPECT_EQ(symbolizer.plan_entry_patch(entry).entry, entry);
  }
}

TEST_F(Symbols, ReadsTheVdso) {
  symbolizer.add_module(1, "linux-vdso.so.1", false);
  const FunctionMatch match = symbolizer.function_ranges(1, "__vdso_clock_gettime");
  EXPECT_FALSE(symbolizer.frames_at(match.entries.at(0)).front().in_scope);
}

TEST_F(Symbols, FollowsAPerfMapAsItGrows) {
  const std::string map = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  StackTable table;
  const auto names = [&](std::vector<CodeAddress> addresses) {
    std::vector<std::string> result;
    for (const FrameId id : table.stack(symbolizer.intern(table, addresses, getpid(), true))) {
      result.push_back(table.frame(id).function);
    }
    return result;
  };
  std::ofstream(map) << "1000 20 LazyCompile:*inner a.js\r\nnonsense\n0x2000 0x10 ou";
  EXPECT_THAT(names({0x101f, 0x2000}), ElementsAre("[truncated]", "[unknown]", "LazyCompile:*inner a.js"));
  std::ofstream(map, std::ios::app) << "ter\n1010 20 newer\n";
  EXPECT_THAT(names({0x101f, 0x2000}), ElementsAre("[truncated]", "outer", "newer"));
  std::filesystem::remove(map);
}

TEST_F(Symbols, FindsSourcesThatHaveMoved) {
  EXPECT_EQ(find_source("/gone/project/src/shapes.cpp", {path("build/bin")}), path("src/shapes.cpp"));
  EXPECT_THAT(read_source("/gone/project/src/no such file.cpp"), IsEmpty());
}

}  // namespace
}  // namespace causal::symbols
