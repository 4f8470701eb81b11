#include <gmock/gmock.h>

#include <set>

#include "tests/experiments/simulated_program.h"

namespace causal::experiments::simulation {
namespace {

std::vector<std::tuple<TargetId, int, Role>> choices(std::uint64_t seed) {
  Planner planner({.seed = seed});
  Program program(decoyed_lines(), {}, 1);
  std::vector<std::tuple<TargetId, int, Role>> made;
  for (const Pair& pair : program.run(planner, 150).pairs) made.emplace_back(pair.target, pair.speedup, pair.role);
  return made;
}

TEST(Planner, TheSeedDecidesItsChoices) {
  EXPECT_EQ(choices(5), choices(5));
  EXPECT_NE(choices(5), choices(6));
}

TEST(Planner, HasNoTrialWithoutAnActiveCandidate) {
  Planner planner({});
  EXPECT_FALSE(planner.next());
  planner.offer(3, TargetKind::kLine, 0);
  EXPECT_FALSE(planner.next());
  planner.offer(3, TargetKind::kLine, 0.5);
  EXPECT_EQ(planner.next().value_or(Trial{}).target, 3U);
  EXPECT_FALSE(planner.settled());
}

TEST(Planner, FixedTargetsShareEverySpeedupEvenly) {
  Planner planner({.speedups = {0, 20, 80}, .fixed_targets = true});
  Program program({{0.9, 1}, {0, 0}}, {}, 1);
  std::map<std::pair<TargetId, int>, int> turns;
  for (const Pair& pair : program.run(planner, 60).pairs) {
    EXPECT_EQ(pair.role, Role::kConfirm);
    ++turns[{pair.target, pair.speedup}];
  }
  EXPECT_EQ(turns.size(), 6U);
  EXPECT_THAT(turns, testing::Each(testing::Pair(testing::_, 10)));
}

TEST(Planner, UsesOnlyTheSpeedupsThatItWasGiven) {
  Planner planner({.speedups = {25}});
  Program program(decoyed_lines(), {}, 1);
  EXPECT_THAT(program.run(planner, 200).pairs, testing::Each(testing::Field(&Pair::speedup, 25)));
}

TEST(Planner, PutsTheBaselineFirstHalfOfTheTime) {
  Planner planner({});
  planner.offer(0, TargetKind::kLine, 1);
  int first = 0;
  for (int turn = 0; turn < 1000; ++turn) first += planner.next().value_or(Trial{}).baseline_first ? 1 : 0;
  EXPECT_NEAR(first, 500, 60);
}

TEST(Planner, MovesOnFromATargetWhoseTrialsAreAbandoned) {
  Planner planner({});
  planner.offer(0, TargetKind::kLine, 0.6);
  planner.offer(1, TargetKind::kLine, 0.2);
  std::set<TargetId> tried;
  for (int turn = 0; turn < 8; ++turn) tried.insert(planner.next().value_or(Trial{}).target);
  EXPECT_EQ(tried.size(), 2U);
}

TEST(Planner, NamesItsLeadersAndSettles) {
  Planner planner({});
  Program program({{0.3, 1}, {0.6, 1}, {0.9, 0}}, {}, 1);
  EXPECT_LT(program.run(planner, 1000, true).pairs.size(), 200U);
  EXPECT_THAT(planner.leaders(), testing::ElementsAre(1, 0));
  EXPECT_THAT(planner.status(), testing::EndsWith("settled"));
}

TEST(Planner, TriesALateCandidatePromptly) {
  Planner planner({});
  Program program(decoyed_lines(), {}, 1);
  program.run(planner, 500);
  planner.offer(99, TargetKind::kFunction, 0.2);
  std::set<TargetId> tried;
  for (int turn = 0; turn < 6; ++turn) tried.insert(planner.next().value_or(Trial{}).target);
  EXPECT_TRUE(tried.contains(99));
}

TEST(Planner, ForgetsGainsThatALongerWashoutSuperseded) {
  Planner planner({});
  planner.offer(0, TargetKind::kLine, 1);
  Pair pair{.speedup = 50, .baseline = window_of(1, 10), .experiment = window_of(0.5, 10)};
  for (int turn = 0; turn < 10; ++turn) planner.observe(pair, 0);
  EXPECT_THAT(planner.leaders(), testing::ElementsAre(0));
  pair.washout = 1;
  pair.experiment = pair.baseline;
  planner.observe(pair, 0);
  EXPECT_THAT(planner.leaders(), testing::IsEmpty());
}

}  // namespace
}  // namespace causal::experiments::simulation
