
#include "selection/date_option.h"
#include "selection/filter.h"
#include "tests/formats/read_text.h"

namespace causal::selection {
namespace {

Weights filtered(Profile profile, const StackFilter& filter) {
  filter_stacks(profile, filter);
  return weights_of(profile, View::kWall);
}

TEST(Filter, PatternsAreTextOrExpressions) {
  const Profile profile =
      formats::read_bytes("t1;Map::operator[] 1\nt1;operator|| 2\nt2;read_file 4\nt2;write_file;flush 8\n");
  EXPECT_EQ(filtered(profile, {.focus = {"operator[]"}}).size(), 1);
  EXPECT_EQ(filtered(profile, {.focus = {"operator||"}}), (Weights{{"t1;operator||", 2}}));
  EXPECT_EQ(filtered(profile, {.focus = {"^(read|write)_"}, .ignore = {"flush"}}), (Weights{{"t2;read_file", 4}}));
  EXPECT_EQ(filtered(profile, {.threads = {"t2"}}).size(), 2);
}

TEST(Filter, AThreadsExactNameOrIdMeansItAlone) {
  Profile profile = example_profile();
  profile.threads = {{7, 7, "worker-1"}, {7, 8, "worker-10"}};
  EXPECT_EQ(filtered(profile, {.threads = {"worker-1"}}), (Weights{{"worker-1;main;tally", 3000}}));
  EXPECT_EQ(filtered(profile, {.threads = {"8"}}), (Weights{{"worker-10;main;wait", 1e6}}));
  EXPECT_EQ(filtered(profile, {.threads = {"worker"}}).size(), 2);
}

TEST(Filter, APeriodTakesItsShareOfWaitsUsageAndProgress) {
  Profile profile = example_profile();
  keep_period(profile, 1250ms, 1750ms);
  EXPECT_EQ(weights_of(profile, View::kWall), (Weights{{"caf\xe9;main;wait", 250'000}}));
  EXPECT_EQ(profile.usage.at(0).user, 250ms);
  EXPECT_EQ(profile.progress.at(0).visits, 30);
  EXPECT_EQ(profile.elapsed, 500ms);
}

TEST(Filter, SlowRequestsKeepOnlyTheirOwnThreadsTime) {
  for (const Slowness slowness : {Slowness{.percentile = 99}, Slowness{.latency = 100ms}}) {
    Profile profile = example_profile();
    keep_slow_requests(profile, slowness);
    EXPECT_EQ(weights_of(profile, View::kWall), (Weights{{"caf\xe9;main;wait", 300'000}}));
    EXPECT_EQ(profile.usage.at(0).blocked, 300ms);
  }
}

TEST(Dates, EverySpellingIsUnderstood) {
  const Date start(1'700'000'000s);
  const Landmarks landmarks{start, start + 100s, start + 1h};
  for (const char* text : {"40", "40s", "40%", "-1m", "3560s ago", "1700000040", "2023-11-14T22:14:00Z",
                           "2023-11-14 23:14+01:00", "22:14Z"}) {
    // A time of day alone is on the local calendar's day.
    EXPECT_EQ((parse_date(text, "--since", landmarks) - start + 24h) % 24h, 40s) << text;
  }
  EXPECT_THROW(parse_date("01/02/2024", "--since", landmarks), Error);
}

}  // namespace
}  // namespace causal::selection
