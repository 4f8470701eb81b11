#include <gmock/gmock.h>

#include "commands/diff.h"
#include "commands/record.h"
#include "commands/run.h"
#include "commands/verify.h"
#include "libcausal/base/error.h"

namespace causal::commands {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

template <class VerbOptions>
VerbOptions parsed(const std::vector<std::pair<std::string, std::string>>& given) {
  VerbOptions options;
  const Options table = syntax_of(options).options;
  for (const auto& [name, text] : given)
    table.at(std::ranges::find(table, name, &Option::name) - table.begin()).take(text, "--" + name);
  return options;
}

auto refuses(const char* words) { return testing::ThrowsMessage<Error>(testing::HasSubstr(words)); }

TEST(Options, AreReadByTheTypeOfTheirField) {
  const auto options = parsed<RunOptions>({{"speedup", "25%"},
                                           {"speedup", "50.0"},
                                           {"duration", "250 MS"},
                                           {"waits", "Disk"},
                                           {"quiet", ""},
                                           {"seed", "18446744073709551615"},
                                           {"clock", "virtual"}});
  EXPECT_THAT(options.speedups, ElementsAre(25, 50));
  EXPECT_EQ(options.duration, 250ms);
  EXPECT_THAT(options.targets.waits, ElementsAre("disk"));
  EXPECT_TRUE(options.program.launch.quiet);
  EXPECT_EQ(options.seed, UINT64_MAX);
  EXPECT_TRUE(options.subject().program.virtual_clock);
  EXPECT_EQ(parsed<VerifyOptions>({{"fail-below", "-2.5%"}}).fail_below, -2.5);
}

TEST(Options, SayWhatTheyTake) {
  EXPECT_THAT([] { parsed<RunOptions>({{"clock", "fast"}}); }, refuses("--clock takes real or virtual, not 'fast'"));
  EXPECT_THAT([] { parsed<RunOptions>({{"speedup", "12.5"}}); }, refuses("--speedup takes a whole number"));
  EXPECT_THAT([] { parsed<RunOptions>({{"repeat", "99999999999"}}); }, refuses("--repeat takes a whole number"));
  EXPECT_THAT([] { parsed<RunOptions>({{"warmup", "-1s"}}); }, refuses("--warmup needs a time"));
}

TEST(Options, ThatConflictAreRefusedBeforeAnythingRuns) {
  EXPECT_THAT(
      [] {
        record(parsed<RecordOptions>({{"pid", "1"}, {"alloc", ""}}), {});
      },
      refuses("--alloc cannot be used with --pid"));
  EXPECT_THAT([] { record(parsed<RecordOptions>({{"pid", "1"}, {"rate", "0"}}), {}); }, refuses("--rate must be"));
  EXPECT_THAT([] { verify(parsed<VerifyOptions>({{"line", "a.c:1"}, {"function", "f"}})); }, refuses("not both"));
}

TEST(Options, OfTheTwoSidesOfADifferenceStayApart) {
  const auto options = parsed<DiffOptions>({{"before-label", "v=1"}, {"after-since", "5s"}});
  EXPECT_THAT(options.before.labels, ElementsAre("v=1"));
  EXPECT_EQ(options.after.since, "5s");
  EXPECT_TRUE(options.after.labels.empty() && options.before.since.empty());
}

}  // namespace

}  // namespace causal::commands
