#include <random>

#include "commands/moment.h"
#include "report/call_tree.h"
#include "report/difference.h"
#include "report/filter.h"
#include "tests/formats/read_text.h"

namespace causal {
namespace {

Weights filtered(Profile profile, const StackFilter& filter) {
  filter_stacks(profile, filter);
  return weights_of(profile, View::kWall);
}

TEST(Filter, PatternsAreTextOrExpressions) {
  const Profile profile = read_bytes("t1;Map::operator[] 1\nt1;operator|| 2\nt2;read_file 4\nt2;write_file;flush 8\n");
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

TEST(Moments, EverySpellingIsUnderstood) {
  const Moment start(1'700'000'000s);
  const Landmarks landmarks{start, start + 100s, start + 1h};
  for (const char* text : {"40", "40s", "40%", "-1m", "3560s ago", "1700000040", "2023-11-14T22:14:00Z",
                           "2023-11-14 23:14+01:00", "22:14Z"}) {
    // A time of day alone is on the local calendar's day.
    EXPECT_EQ((parse_moment(text, "--since", landmarks) - start + 24h) % 24h, 40s) << text;
  }
  EXPECT_THROW(parse_moment("01/02/2024", "--since", landmarks), Error);
}

/// 200 functions under `main`, sampled at random. `slowed` takes twice its time, in a helper that all of them share.
StackView sampled_load(unsigned seed, int slowed = -1) {
  std::mt19937 random(seed);
  Profile profile{.threads = {{}}};
  for (int index = 0; index < 200; ++index) {
    const auto count =
        std::poisson_distribution<std::uint32_t>((index == slowed ? 4000.0 : 2000.0) / (index + 1))(random);
    profile.samples.push_back(
        {0, add_stack(profile, {"main", "f" + std::to_string(index), "helper"}), {}, {}, 1e6 * count, count});
  }
  return fold_stacks(profile, View::kCpu);
}

TEST(Difference, TwoRunsOfOneLoadShowNothing) {
  int alarms = 0;
  for (unsigned seed = 0; seed < 100; ++seed) {
    alarms +=
        compare_functions(compare_stacks(sampled_load(seed), sampled_load(seed + 100), 1)).front().changed() ? 1 : 0;
  }
  EXPECT_LE(alarms, 3);
}

TEST(Difference, TheSlowedFunctionComesBeforeItsCallerAndItsHelper) {
  const FunctionChange first = compare_functions(compare_stacks(sampled_load(1), sampled_load(2, 1), 1)).front();
  EXPECT_EQ(first.name, "f1");
  EXPECT_TRUE(first.total_changed);
}

TEST(Difference, RecursionCountsOnce) {
  const auto side = [](const char* text) { return fold_stacks(read_bytes(text), View::kCpu); };
  EXPECT_EQ(compare_functions(compare_stacks(side("f;f;f 100\n"), side("f;f 500\n"), 2)).at(0).total.delta(), 300);
}

TEST(CallTree, TheNarrowestNodesGoFirst) {
  const CallTree tree = build_call_tree(fold_stacks(read_bytes("a;b 1\na;c 5\nd 3\n"), View::kCpu).stacks, 4);
  EXPECT_EQ(tree.left_out, 1);
  ASSERT_EQ(tree.nodes.size(), 4);
  EXPECT_EQ(tree.nodes[2].left, 1);
  EXPECT_EQ(tree.nodes[3].left, 6);
}

}  // namespace
}  // namespace causal
