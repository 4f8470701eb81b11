#include <rapidcheck.h>

#include <sstream>

#include "formats/csv.h"
#include "formats/folded.h"
#include "formats/pprof.h"
#include "libcausal/profile/compression.h"
#include "libcausal/profile/limits.h"
#include "tests/formats/read_text.h"

namespace causal::formats {
namespace {

using namespace std::string_literals;

TEST(Folded, ReadsAsPeopleSaveIt) {
  for (const std::string& text :
       {"a;b c 2.5\na 3\n"s, "\xef\xbb\xbf# by hand\r\n\r\n  a;b c\t25e-1 \r\na 1\r\na +2\r\n"s, "a;b c 2.5\ra 3\r"s,
        gzip("a;b c 2.") + gzip("5\na 3\n")}) {
    const Profile profile = read_bytes(text);
    EXPECT_EQ(weights_of(profile), (Weights{{"a;b c", 2.5}, {"a", 3}}));
    EXPECT_EQ(warnings_of(profile), "");
  }
  EXPECT_EQ(weights_of(read_bytes("\xff\xfe\xe9\0 \0"
                                  "7\0\n\0"s)),
            (Weights{{"é", 7}}));
}

TEST(Folded, BadLinesAreCountedOrRefused) {
  const Profile profile = read_bytes("a 1\nb -2\nc nan\nd 1,234\n");
  EXPECT_EQ(weights_of(profile), (Weights{{"a", 1}}));
  EXPECT_THAT(warnings_of(profile), HasSubstr("in: skipped 3 lines that could not be read; the first is line 2"));
  EXPECT_THAT(refusal_of("Dear reader,\nthis is prose.\n"), HasSubstr("line 1"));
  EXPECT_THAT(warnings_of(read_bytes("a 1\nb 2")), HasSubstr("may be cut off"));
  EXPECT_THAT(warnings_of(read_bytes("a 1 2\nb 3 4\n")), HasSubstr("two numbers"));
}

TEST(Folded, AnyNamesComeBackAsWritten) {
  EXPECT_TRUE(rc::check([] {
    const auto name = rc::gen::map(rc::gen::container<std::string>(rc::gen::elementOf(" :<&\"(#1\xe9"s)),
                                   [](const std::string& inner) { return "f" + inner + "g"; });
    Profile profile{.threads = {{}}};
    for (const auto& names : *rc::gen::nonEmpty(
             rc::gen::resize(6, rc::gen::container<std::vector<std::vector<std::string>>>(
                                    rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(name)))))) {
      profile.samples.push_back({.stack = add_stack(profile, names), .weight = *rc::gen::inRange(1, 1000) / 4.0});
    }
    std::ostringstream text;
    write_folded(profile, View::kCpu, text);
    RC_ASSERT(weights_of(read_bytes(text.str())) == weights_of(profile));
  }));
}

TEST(Limits, AreRefusedByName) {
  EXPECT_THAT(refusal_of("a 1\n" + std::string(kMaxLineBytes + 1, 'x')), HasSubstr("line 2 is longer than the limit"));
  EXPECT_THAT(refusal_of(std::string(kMaxStackDepth + 1, ';') + " 1\n"), HasSubstr("deeper than the limit"));
  EXPECT_THAT(refusal_of("PERFILE2...."), HasSubstr("perf script"));
  EXPECT_TRUE(is_decompression_bomb(200'000, 200'000'000));
  EXPECT_FALSE(is_decompression_bomb(20'000'000, 2'000'000'000));
}

TEST(Folded, AFirstNameMayStartAsACommentDoes) {
  Profile profile{.threads = {{}}};
  for (const std::vector<std::string>& names : {std::vector{"#1 worker"s, "f"s}, {"# 2", "f"}, {"##", "f"}, {"#"}})
    profile.samples.push_back({.stack = add_stack(profile, names), .weight = 5});
  std::ostringstream text;
  write_folded(profile, View::kCpu, text);
  EXPECT_EQ(weights_of(read_bytes("# since 2024\n#total 20\n# old;f 3\n" + text.str())), weights_of(profile));
}

TEST(AnyFormat, GzipCutOffAtAnyByteOpensAndSaysSo) {
  std::ostringstream pprof;
  write_pprof(example_profile(), View::kWall, pprof);
  for (const std::string& bytes :
       {pprof.str(), gzip("main;a 10\nmain;b 20\n"), gzip("p 1 1.000: 5 cycles:\n\t10 a (/p)\n\n"),
        gzip("startup\ttime=1\nexperiment\tselected=a.c:1\tspeedup=0.00\tduration=9\n")}) {
    for (std::size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_THAT(warnings_of(read_bytes(bytes.substr(0, size))), HasSubstr("cut off")) << size;
    }
  }
}

TEST(Csv, NamesStayText) {
  EXPECT_EQ(csv_text("f(a, \"b\")"), "\"f(a, \"\"b\"\")\"");
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text("a\nb"), "a\\x0ab");
}

}  // namespace
}  // namespace causal::formats
