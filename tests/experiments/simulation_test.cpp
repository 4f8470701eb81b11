// The planner and the estimates together, on seeded simulations whose truth is known.
#include <gtest/gtest.h>

#include "experiments/verdicts/analysis.h"
#include "tests/experiments/simulated_program.h"

namespace causal::experiments::simulation {
namespace {

constexpr int kRuns = 200;
constexpr std::size_t kPairsInSixSeconds = 110;

struct Scenario {
  std::vector<Step> steps;
  std::size_t pairs = kPairsInSixSeconds;
  Machine machine;
  bool fixed_targets = false;
  bool until_settled = false;
};

/// The share of runs whose ranking of lines passes `check`.
template <class Check>
double share_of_runs(const Scenario& scenario, Check check, int runs = kRuns) {
  int passed = 0;
  for (int seed = 0; seed < runs; ++seed) {
    Planner planner({.seed = static_cast<std::uint64_t>(seed), .fixed_targets = scenario.fixed_targets});
    Program program(scenario.steps, scenario.machine, 7919 + seed);
    const Analysis analysis = analyse(program.run(planner, scenario.pairs, scenario.until_settled));
    passed += check(analysis.points.front().lines, program) ? 1 : 0;
  }
  return static_cast<double>(passed) / runs;
}

bool first_three_lead(const std::vector<TargetResult>& lines, const Program& /*program*/) {
  return std::all_of(lines.begin(), lines.begin() + 3,
                     [](const auto& line) { return std::stoi(line.target.name) < 3; });
}

double coverage(const Scenario& scenario, int runs = kRuns) {
  double intervals = 0;
  double covering = 0;
  const auto count = [&](const std::vector<TargetResult>& lines, const Program& program) {
    for (const TargetResult& line : lines) {
      for (const auto& [speedup, estimate] : line.curve) {
        if (!line.confirmed || !estimate.interval) continue;
        const double truth = program.true_gain(line.target, speedup);
        ++intervals;
        covering += estimate.interval->low <= truth && truth <= estimate.interval->high ? 1 : 0;
      }
    }
    return true;
  };
  share_of_runs(scenario, count, runs);
  return covering / intervals;
}

TEST(Simulation, IntervalsCoverTheTruthThoughThePlannerChoseWhatToMeasure) {
  for (const Machine machine : {Machine{3, 0}, Machine{8, 0.05}}) {
    const double covered = coverage({.steps = decoyed_lines(), .machine = machine});
    EXPECT_GE(covered, 0.92);
    EXPECT_LE(covered, 0.99);
  }
}

TEST(Simulation, IntervalsCoverTheTruthThoughThePlannerChoseWhenToStop) {
  const double covered = coverage({.steps = decoyed_lines(), .pairs = 2000, .until_settled = true}, 60);
  EXPECT_GE(covered, 0.92);
  EXPECT_LE(covered, 0.99);
}

TEST(Simulation, FewRunsNameATargetWhenNoneMatters) {
  const auto names_one = [](const std::vector<TargetResult>& lines, const Program&) {
    return std::ranges::any_of(lines, pays, &TargetResult::verdict);
  };
  EXPECT_LT(share_of_runs({.steps = std::vector<Step>(20, {0.2, 0})}, names_one, 400), 0.05);
}

TEST(Simulation, LinesThatPayOutrankHotterOnesThatDoNot) {
  EXPECT_GE(share_of_runs({.steps = decoyed_lines()}, first_three_lead), 0.97);
  EXPECT_GE(share_of_runs({.steps = decoyed_lines(), .machine = {8, 0.05}}, first_three_lead), 0.93);
}

TEST(Simulation, LargeFunctionsDoNotStarveTheLinesInAShortRun) {
  Scenario scenario{.steps = decoyed_lines(), .pairs = 55};
  scenario.steps.resize(scenario.steps.size() + 2, {0.9, 0.5, 100, TargetKind::kFunction});
  EXPECT_GE(share_of_runs(scenario, first_three_lead), 0.95);
}

TEST(Simulation, AFewDearPairsFindTheTopLine) {
  const Scenario batch{.steps = {{0.4, 1}, {0.8, 0}, {0.25, 1}, {0.2, 1}, {0.1, 1}, {0.05, 1}}, .pairs = 45};
  const auto is_right = [](const auto& lines, const Program&) {
    return lines.front().target.name == "0" && pays(lines.front().verdict);
  };
  EXPECT_GE(share_of_runs(batch, is_right), 0.95);
}

TEST(Simulation, TheKneeIsFoundWithinSixPoints) {
  const auto is_near = [](const std::vector<TargetResult>& lines, const Program&) {
    const TargetResult& top = lines.front();
    return top.verdict == Verdict::kSaturates && top.fit && top.fit->knee && std::abs(top.fit->knee->speedup - 29) <= 6;
  };
  EXPECT_GE(share_of_runs({.steps = {{1, 1, 29}}, .fixed_targets = true}, is_near), 0.9);
  EXPECT_GE(share_of_runs({.steps = {{1, 1, 29}, {0.7, 0}}}, is_near), 0.85);
}

TEST(Simulation, AStraightLineSeldomGetsAKnee) {
  const auto has_knee = [](const auto& lines, const Program&) { return lines.front().fit && lines.front().fit->knee; };
  EXPECT_LT(share_of_runs({.steps = {{0.4, 1}}, .fixed_targets = true}, has_knee), 0.05);
  EXPECT_LT(share_of_runs({.steps = {{0.6, 0.3}}, .pairs = 30, .fixed_targets = true}, has_knee), 0.05);
}

TEST(Simulation, ContentionIsConfirmedThoughItRanksLast) {
  const auto is_found = [](const auto& lines, const Program&) {
    return lines.back().target.name == "2" && lines.back().verdict == Verdict::kContention;
  };
  EXPECT_GE(share_of_runs({.steps = {{0.3, 1}, {0.2, 1}, {0.4, -0.6}, {0.1, 1}}}, is_found, 50), 0.9);
}

}  // namespace
}  // namespace causal::experiments::simulation
