#include "report/findings/difference.h"

#include <random>

#include "report/html/call_tree.h"
#include "tests/formats/read_text.h"

namespace causal::report {
namespace {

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
  const auto side = [](const char* text) { return fold_stacks(formats::read_bytes(text), View::kCpu); };
  EXPECT_EQ(compare_functions(compare_stacks(side("f;f;f 100\n"), side("f;f 500\n"), 2)).at(0).total.delta(), 300);
}

TEST(CallTree, TheNarrowestNodesGoFirst) {
  const CallTree tree = build_call_tree(fold_stacks(formats::read_bytes("a;b 1\na;c 5\nd 3\n"), View::kCpu).stacks, 4);
  EXPECT_EQ(tree.left_out, 1);
  ASSERT_EQ(tree.nodes.size(), 4);
  EXPECT_EQ(tree.nodes[2].left, 1);
  EXPECT_EQ(tree.nodes[3].left, 6);
}

}  // namespace

}  // namespace causal::report
