#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "libcausal/languages/java/java.h"
#include "libcausal/languages/java/methods.h"
#include "libcausal/languages/javascript/functions.h"
#include "libcausal/languages/javascript/inside/v8_frames.h"
#include "libcausal/languages/javascript/position_table.h"
#include "libcausal/languages/jit/jit_process.h"
#include "libcausal/unwind/frame_edge.h"

namespace causal::languages {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class Compilations : public testing::Test {
 protected:
  SiteId site(const char* owner, const char* method, int line, SiteId caller = kNoSite) {
    return map.add_site(map.add_function(java_function(owner, method, "Shop.java")), line, caller);
  }

  std::vector<AddressRange> places_of(const std::vector<AddressRange>& ranges) {
    std::vector<AddressRange> places;
    for (const AddressRange range : ranges)
      map.for_each_place(range, [&](CodeAddress, AddressRange raw) { places.push_back(raw); });
    return places;
  }

  void SetUp() override {
    map.add_unit(CodeUnit::of({0x1000, 0x1100}, site("org/Shop", "price", 20), {}));
    CodeUnit serve = CodeUnit::of({0x2000, 0x2100}, site("org/Shop", "serve", 10), {});
    const SiteId inlined = site("org/Shop", "price", 21, site("org/Shop", "serve", 11));
    serve.add(0x2020, inlined);
    serve.add(0x2040, site("java/util/HashMap", "get", 500, inlined));
    serve.add(0x2060, site("org/Shop", "serve", 12));
    second = map.add_unit(serve);
  }

  CodeMap map{kFirstLanguageModule, "[java]", {}};
  CodeAddress second = 0;
};

TEST_F(Compilations, GiveAFunctionAllOfItsCopiesWithWhatTheyInline) {
  for (const char* const name : {"price", "Shop.price", "org.Shop.price", "Shop.java:price"}) {
    EXPECT_THAT(places_of(map.function_ranges(name).ranges),
                ElementsAre(AddressRange{0x1000, 0x1100}, AddressRange{0x2020, 0x2060}));
  }
  EXPECT_THAT(map.function_ranges("rice").ranges, IsEmpty());
}

TEST_F(Compilations, NeedTheClassOfAMethodOfTheJdk) {
  EXPECT_THAT(map.function_ranges("get").ranges, IsEmpty());
  EXPECT_THAT(places_of(map.function_ranges("HashMap.get").ranges), ElementsAre(AddressRange{0x2040, 0x2060}));
}

TEST_F(Compilations, FindALineOrItsNeighbours) {
  EXPECT_THAT(places_of(map.line_ranges("src/org/Shop.java", 11).ranges), ElementsAre(AddressRange{0x2020, 0x2060}));
  EXPECT_THAT(map.line_ranges("org/Shop.java", 15).nearest_lines, ElementsAre(12, 20));
}

TEST_F(Compilations, ShowInlinedCallsAsFrames) {
  const std::vector<Frame> frames = map.frames_at(map.address_in(second, 0x2050));
  EXPECT_THAT(frames, ElementsAre(Frame{"java.util.HashMap.get", "java/util/Shop.java", 500, "[java]", true, false},
                                  Frame{"org.Shop.price", "org/Shop.java", 21, "[java]", true, true},
                                  Frame{"org.Shop.serve", "org/Shop.java", 11, "[java]", false, true}));
  EXPECT_EQ(map.frames_at(second + (1ULL << 30)).front().function, "[unknown]");
}

/// This process, with one method at a time in one place.
class OnePlace final : public JitProcess {
 public:
  explicit OnePlace(CodeMap& map) : JitProcess(getpid(), map) {}

  using JitProcess::address_of;
  unwind::JitFrame jit_frame(unwind::Registers& /*registers*/, const unwind::CodeReader& /*stack*/) override {
    return {};
  }
  void adopt(std::vector<CodeAddress>& /*stack*/) override {}
  std::vector<std::string> warnings() override { return {}; }

  volatile std::uint32_t compilation = 1;

 private:
  CodeUnit read_unit(CodeAddress /*raw*/) override {
    const FunctionId function = map().add_function({.name = "method" + std::to_string(compilation)});
    return CodeUnit::of({0x1000, 0x1100}, map().add_site(function, 0),
                        while_unchanged({reinterpret_cast<std::uint64_t>(&compilation)}));
  }
  [[nodiscard]] SourceFunction function_in_perf_map(std::string_view /*name*/) const override { return {}; }
};

TEST(JitProcess, NoticesThatAPlaceWasGivenToOtherCode) {
  CodeMap map(kFirstLanguageModule, "[java]", {});
  OnePlace process(map);
  const CodeAddress before = process.address_of(0x1010).value_or(0);
  EXPECT_EQ(process.address_of(0x1020), before);
  EXPECT_EQ(process.address_of(0x1100), std::nullopt);
  process.compilation = 2;
  std::this_thread::sleep_for(std::chrono::milliseconds(60));
  EXPECT_EQ(map.frames_at(process.address_of(0x1010).value_or(0)).front().function, "method2");
  EXPECT_FALSE(process.has(before));
  EXPECT_EQ(map.frames_at(before).front().function, "method1");
}

TEST(LateNames, ComeFromTheMapOfEachProcess) {
  const std::string path = symbols::perf_map_path(getpid());
  std::ofstream(path) << "0x1000 0x100 long org.Shop.price(long)\n";
  Profile profile;
  profile.threads = {{.pid = getpid()}, {.pid = -1}};
  const auto stack = [&](const char* name) { return profile.stacks.intern(Stack{profile.stacks.intern(Frame{name})}); };
  profile.samples = {{0, stack("[java]+0x1010")}, {0, stack("[java]+0x1100")}, {1, stack("[java]+0x1010")}};
  EXPECT_TRUE(name_java_late(profile, {}));
  std::filesystem::remove(path);
  std::vector<std::string> names;
  for (const Sample& sample : profile.samples)
    names.push_back(profile.stacks.frame(profile.stacks.stack(sample.stack).front()).function);
  EXPECT_THAT(names, ElementsAre("org.Shop.price", "[java]+0x1100", "[java]+0x1010"));
}

TEST(JavaNames, AreTheSameInEveryRun) {
  EXPECT_EQ(java_function("org/Shop$$Lambda$14+0x0000000800c01000", "run", "").name, "org.Shop$$Lambda.run");
  EXPECT_EQ(java_function("java/lang/invoke/LambdaForm$MH/0x0800", "invoke", "").name,
            "java.lang.invoke.LambdaForm$MH.invoke");
  EXPECT_EQ(java_function_in_perf_map("java.lang.String org.Shop.name(java.util.List, int)").name, "org.Shop.name");
  EXPECT_EQ(java_function_in_perf_map("StubRoutines (1)").name, "[StubRoutines (1)]");
}

TEST(JavaTables, AreUnpackedInBothEncodings) {
  EXPECT_EQ(CompressedStream("\xbf", false).number(), 191);
  EXPECT_EQ(CompressedStream("\xc0\x01", false).number(), 256);
  EXPECT_EQ(CompressedStream("\xc1\x02", true).number(), 256);
  EXPECT_EQ(CompressedStream("\x03", false).signed_number(), -2);
  // A long step to line 20, a short one, and a long one back to the head of a loop.
  EXPECT_THAT(read_line_table({"\xff\x00\x28\x21\xff\x0c\x01\x00"sv, false}),
              ElementsAre(LineStart{0, 20}, LineStart{4, 21}, LineStart{10, 20}));
  EXPECT_THAT(read_line_table({"", true}), IsEmpty());
}

TEST(JavaScriptNames, LoseTheirTierAndTheirEscapes) {
  const SourceFunction render = javascript_function("render", "/srv/my app/pages.mjs", 8);
  EXPECT_EQ(javascript_function_in_perf_map("JS:*render file:///srv/my%20app/pages.mjs:8:16"), render);
  EXPECT_EQ(javascript_function_in_perf_map("LazyCompile:~render /srv/my app/pages.mjs:8"), render);
  EXPECT_EQ(javascript_function_in_perf_map("Builtin:ArrayMap").origin, "");
}

TEST(JavaScriptNames, TellNamesakesInOneFileApart) {
  CodeMap map(kFirstLanguageModule, "[javascript]", {});
  const auto frame = [&](const char* name, const char* script, int line) {
    return map.frames_of(map.add_site(map.add_function(javascript_function(name, script, line)), 0)).front();
  };
  EXPECT_EQ(frame("get", "/srv/a.js", 3).function, "get (a.js)");
  EXPECT_EQ(frame("get", "/srv/a.js", 9).function, "get (a.js:9)");
  EXPECT_EQ(frame("", "/srv/a.js", 12).function, "<anonymous> (a.js:12)");
  EXPECT_TRUE(frame("get", "/srv/a.js", 3).in_scope);
  EXPECT_FALSE(frame("get", "/srv/node_modules/b/b.js", 3).in_scope);
  EXPECT_FALSE(frame("get", "node:http", 3).in_scope);
}

TEST(V8Positions, AreSumsOfSteps) {
  const std::vector<PositionStart> table = read_position_table("\x02\x2c\x11\x07");
  ASSERT_EQ(table.size(), 2);
  EXPECT_EQ(std::pair(table[0].code_offset, table[0].position.script_offset()), std::pair(0L, 10L));
  EXPECT_EQ(std::pair(table[1].code_offset, table[1].position.script_offset()), std::pair(8L, 8L));
  EXPECT_EQ(table[1].position.inlining(), -1);
}

struct Words {
  std::map<std::uint64_t, std::uint64_t> at;

  bool operator()(std::uint64_t address, std::uint64_t& word) { return word = at[address], word != 0; }
};

TEST(V8Frames, HaveAFunctionOnlyUnderAContext) {
  const auto frames = V8Frames::described_by([](std::string_view name) {
    return name == "v8dbg_TaggedSize" ? 8 : name == "v8dbg_off_fp_function" ? -16 : 24;
  });
  Words words{{{0x7ff8, 0x5001}, {0x7ff0, 0x6001}, {0x6018, 0x9001}}};
  const auto reader = unwind::CodeReader::through(words);
  const unwind::Registers registers{.sp = 0x7f00, .fp = 0x8000, .fp_known = true, .pc_is_exact = false};
  EXPECT_EQ(frames.at(registers, reader, reader).bytecode, code_address(unwind::kBytecodeModule, 0x9000));
  words.at[0x7ff8] = 2;
  EXPECT_TRUE(frames.at(registers, reader, reader).is_known);
  EXPECT_EQ(frames.at(registers, reader, reader).bytecode, 0);
  words.at[0x7ff8] = 0x5000;
  EXPECT_FALSE(frames.at(registers, reader, reader).is_known);
}

#ifdef __x86_64__
TEST(FrameEdge, IsReadFromTheNextInstructions) {
  // add $16,%rsp; pop %rbp; ret; then a call.
  Words words{{{0x1000, 0x00e8'c35d'10c4'8348}, {0x1008, 0x9090'9090'9000'0000}}};
  const auto code = unwind::CodeReader::through(words);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1000, 8).cfa_offset, 32);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1004, 8).cfa_offset, 16);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1005, 8).cfa_offset, 8);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1006, 8).kind, unwind::Rule::Kind::kNone);
}

TEST(FrameEdge, IsNotYetThereBeforeATailCall) {
  // mov (%rbp),%rbp; add $16,%rsp; jmp *%rcx
  Words words{{{0x1000, 0x10c4'8348'006d'8b48}, {0x1008, 0x9090'9090'9090'e1ff}}};
  const auto code = unwind::CodeReader::through(words);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1000, 8).kind, unwind::Rule::Kind::kNone);
  EXPECT_EQ(unwind::rule_at_edge(code, 0x1004, 8).cfa_offset, 24);
}
#endif

}  // namespace
}  // namespace causal::languages
