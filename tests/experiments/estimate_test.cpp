#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <boost/random/poisson_distribution.hpp>

#include "experiments/estimate/gain.h"
#include "experiments/estimate/statistics.h"
#include "experiments/verdicts/analysis.h"
#include "experiments/verdicts/comparison.h"
#include "tests/experiments/simulated_program.h"

namespace causal::experiments::simulation {
namespace {

Pair pair_of(Window baseline, Window experiment, Role role = Role::kConfirm, TargetId target = 0) {
  return {.target = target,
          .speedup = 50,
          .role = role,
          .baseline = std::move(baseline),
          .experiment = std::move(experiment)};
}

/// Pairs of a target that takes all of the time, whose gains wobble by a point.
std::vector<Pair> steady_pairs(int count, double gain, Role role = Role::kConfirm, TargetId target = 0) {
  std::vector<Pair> pairs;
  for (int index = 0; index < count; ++index) {
    const double time = 1 - (gain + (index % 2 == 0 ? 1 : -1)) / 100;
    pairs.push_back(pair_of(window_of(1, 10, 1), window_of(time, 10, 1, 0.5), role, target));
  }
  return pairs;
}

Estimate gain_from(const std::vector<Pair>& pairs, Metric metric = Metric::kTimePerUnit) {
  return estimate_gain(pairs, 0, metric).value_or(Estimate{.gain = NAN});
}

Analysis analysis_of(const std::vector<std::vector<Pair>>& groups) {
  Profile profile{.points = {{"unit"}}, .targets = {{.name = "a.c:1"}, {.name = "a.c:2"}}};
  for (const auto& group : groups) profile.pairs.insert(profile.pairs.end(), group.begin(), group.end());
  return analyse(profile);
}

TEST(Gain, HasNoIntervalFromTwoPairsAndNoValueFromNone) {
  EXPECT_NEAR(gain_from(steady_pairs(2, 20)).gain, 20, 1e-6);
  EXPECT_FALSE(gain_from(steady_pairs(2, 20)).interval);
  EXPECT_TRUE(gain_from(steady_pairs(3, 20)).interval);
  EXPECT_FALSE(estimate_gain({}, 0, Metric::kTimePerUnit));
  EXPECT_FALSE(estimate_gain(std::vector{pair_of(window_of(1, 0), window_of(1, 0))}, 0, Metric::kTimePerUnit));
}

TEST(Gain, IsNotInventedByPhasesOfUnequalLength) {
  std::vector<Pair> pairs(20, pair_of(window_of(1, 100), window_of(0.5, 50)));
  pairs.resize(40, pair_of(window_of(1, 10), window_of(2, 20)));
  EXPECT_NEAR(gain_from(pairs).gain, 0, 1e-6);
}

TEST(Gain, WeighsPhasesByTheirTime) {
  std::vector<Pair> pairs = steady_pairs(10, 50);
  for (const Pair& pair : steady_pairs(30, 0)) pairs.push_back(pair);
  EXPECT_NEAR(gain_from(pairs).gain, 12.5, 0.01);
}

TEST(Gain, CountsWindowsWithNoVisits) {
  std::mt19937_64 random(1);
  std::vector<Pair> pairs;
  for (int index = 0; index < 20000; ++index) {
    const auto visits = [&](double mean) { return boost::random::poisson_distribution<>(mean)(random); };
    pairs.push_back(pair_of(window_of(1, visits(0.7)), window_of(1, visits(1), 1, 0.5)));
  }
  EXPECT_NEAR(gain_from(pairs).gain, 30, 2);
  EXPECT_EQ(gain_from(pairs).pairs, pairs.size());
}

TEST(Gain, IsLittleMovedByAStallThatTheTargetCannotExplain) {
  std::vector<Pair> pairs = steady_pairs(100, 10);
  pairs[40].experiment = window_of(10, 10, 1, 0.5);
  EXPECT_NEAR(gain_from(pairs).gain, 10, 1.2);
}

TEST(Gain, KeepsTheTargetsOwnRareLongCalls) {
  std::vector<Pair> pairs(100, pair_of(window_of(1, 10), window_of(1, 10)));
  pairs[10].baseline = window_of(26, 10, 25);
  pairs[60].experiment = window_of(13.5, 10, 25, 12.5);
  EXPECT_NEAR(gain_from(pairs).gain, 10, 1e-6);
}

TEST(Gain, UsesTheHighestWashout) {
  std::vector<Pair> pairs = steady_pairs(10, 45);
  for (Pair pair : steady_pairs(4, 20)) {
    pair.washout = 1;
    pairs.push_back(pair);
  }
  EXPECT_NEAR(gain_from(pairs).gain, 20, 1e-6);
}

TEST(Gain, TellsTheTailOfLatencyFromItsMiddle) {
  const auto requests = [](int slow_microseconds) {
    Reading reading{.visits = 50, .latencies = std::vector<Nanoseconds>(48, std::chrono::microseconds(100))};
    reading.latencies.resize(50, std::chrono::microseconds(slow_microseconds));
    for (const Nanoseconds latency : reading.latencies) reading.in_flight += latency;
    return Window{.readings = {reading}};
  };
  const std::vector<Pair> pairs(10, pair_of(requests(2600), requests(1300)));
  EXPECT_NEAR(gain_from(pairs, Metric::kMeanLatency).gain, 26, 1e-6);
  EXPECT_NEAR(gain_from(pairs, Metric::kMedianLatency).gain, 0, 1e-6);
  EXPECT_NEAR(gain_from(pairs, Metric::kP99Latency).gain, 50, 1e-6);
  EXPECT_FALSE(estimate_gain(std::span(pairs).first(2), 0, Metric::kP99Latency));
}

TEST(Gain, IsFiniteAndInsideItsIntervalForAnyWindows) {
  EXPECT_TRUE(rc::check([](const std::vector<std::array<std::uint8_t, 4>>& windows) {
    std::vector<Pair> pairs;
    pairs.reserve(windows.size());
    for (const auto& [time, visits, other_time, other_visits] : windows) {
      pairs.push_back(pair_of(window_of(time, visits % 12), window_of(other_time, other_visits % 12)));
    }
    const Estimate estimate = estimate_gain(pairs, 0, Metric::kTimePerUnit).value_or(Estimate{});
    const Interval interval = estimate.interval.value_or(Interval{estimate.gain, estimate.gain});
    return std::isfinite(interval.low) && interval.low <= estimate.gain && estimate.gain <= interval.high &&
           interval.high <= 100;
  }));
}

TEST(Statistics, AgreeWithPrintedTables) {
  EXPECT_NEAR(t_margin(10), 2.228, 0.001);
  EXPECT_NEAR(t_p_value(-3.169, 1, 10), 0.01, 0.0001);
  EXPECT_EQ(discovery_threshold({0.5, 0.02, 0.024, 0.04}, 0.05), 0.024);
  EXPECT_LT(discovery_threshold({0.5, 0.04}, 0.05), 0);
  EXPECT_EQ(throughput_change(50), 100);
}

TEST(Curve, RecoversSlopeKneeAndGreatestGain) {
  std::vector<Observation> observations;
  for (int speedup = 10; speedup <= 90; speedup += 10) {
    const double gain = speedup <= 40 ? 0.5 * speedup : 20 - 0.2 * (speedup - 40);
    observations.insert(observations.end(), {{speedup, gain + 0.1}, {speedup, gain - 0.1}});
  }
  const Fit fit = fit_curve(observations).value_or(Fit{});
  EXPECT_NEAR(fit.slope, 0.5, 1e-6);
  EXPECT_EQ(fit.knee.value_or(Knee{}).speedup, 40);
  EXPECT_NEAR(fit.knee.value_or(Knee{}).slope_after, -0.2, 1e-6);
  EXPECT_NEAR(fit.greatest.estimate.gain, 20, 1e-6);
  EXPECT_FALSE(fit_curve(std::vector<Observation>(9, {50, 10})));
}

TEST(Curve, OneStrayObservationMakesNoKnee) {
  std::vector<Observation> observations{{90, -4}};
  for (int speedup = 10; speedup <= 80; speedup += 10) {
    observations.insert(observations.end(), {{speedup, 0.3 * speedup + 2}, {speedup, 0.3 * speedup - 2}});
  }
  EXPECT_FALSE(fit_curve(observations).value_or(Fit{.knee = Knee{}}).knee);
}

TEST(Curve, OneStrayObservationAtTheStartMakesNoKnee) {
  std::vector<Observation> observations{{20, 36}, {70, 40}};
  for (int batch = 0; batch < 20; ++batch) observations.push_back({50, 38.0 + (batch % 2 == 0 ? 4 : -4), 3});
  EXPECT_FALSE(fit_curve(observations).value_or(Fit{.knee = Knee{}}).knee);
}

TEST(Comparison, FindsAChangeInOneOfTwentyTriesWhenThereIsNone) {
  std::mt19937_64 random(1);
  boost::random::lognormal_distribution<> noise(0, 0.05);
  int changes = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<PairedCost> costs(6);
    for (PairedCost& cost : costs) cost = {noise(random), noise(random)};
    changes += compare_costs(costs).value_or(Comparison{}).is_change() ? 1 : 0;
  }
  EXPECT_NEAR(changes, 100, 30);
}

TEST(Comparison, ReadsAPredictionBetweenAndBeyondTheMeasuredSpeedups) {
  const TargetResult target{.curve = {{50, t_estimate(20, 1, 30)}}};
  const auto predicted = [&](double speedup) { return predict_gain(target, {.gain = speedup}).value_or(Prediction{}); };
  EXPECT_NEAR(predicted(45).estimate.gain, 18, 1e-9);
  EXPECT_FALSE(predicted(45).extrapolated);
  EXPECT_TRUE(predicted(90).extrapolated);
}

TEST(Analysis, PublishesConfirmingPairsAloneAndMarksTheRest) {
  const Analysis analysis =
      analysis_of({steady_pairs(6, 30, Role::kScreen), steady_pairs(6, 20), steady_pairs(6, 10, Role::kScreen, 1)});
  const std::vector<TargetResult>& lines = analysis.points.front().lines;
  EXPECT_NEAR(lines.at(0).headline.estimate.gain, 20, 1e-6);
  EXPECT_EQ(lines.at(0).verdict, Verdict::kPays);
  EXPECT_FALSE(lines.at(1).confirmed);
  EXPECT_EQ(lines.at(1).verdict, Verdict::kNotEnoughData);
}

TEST(Analysis, ALuckySmallTargetDoesNotWin) {
  std::vector<Pair> sure;
  sure.reserve(20);
  for (int index = 0; index < 20; ++index) {
    sure.push_back(pair_of(window_of(1, 10, 0.2), window_of(index % 2 == 0 ? 0.84 : 0.96, 10, 0.2, 0.1)));
  }
  const std::vector<Pair> lucky(2, pair_of(window_of(1, 10, 0.02), window_of(0.8, 10, 0.02, 0.01), Role::kScreen, 1));
  EXPECT_EQ(analysis_of({lucky, sure}).points.front().lines.front().target.name, "a.c:1");
}

TEST(Analysis, WeighsAGainByTheLatestShareOfItsPhase) {
  const Profile profile{
      .points = {{"unit"}}, .targets = {{}}, .pairs = steady_pairs(4, 20), .phases = {{0, 1}, {0, 0.25}}};
  EXPECT_NEAR(analyse(profile).points.front().lines.at(0).curve.at(0).estimate.gain, 5, 1e-6);
}

TEST(Analysis, TellsNoEffectFromContention) {
  const Analysis analysis = analysis_of({steady_pairs(10, 0), steady_pairs(10, -15, Role::kConfirm, 1)});
  EXPECT_EQ(analysis.points.front().lines.at(0).verdict, Verdict::kNoEffect);
  EXPECT_EQ(analysis.points.front().lines.at(1).verdict, Verdict::kContention);
  EXPECT_THAT(analysis.warnings, testing::IsEmpty());
}

TEST(Analysis, WarnsOfADriftingBaseline) {
  const std::vector<Pair> slower(15, pair_of(window_of(2, 10), window_of(2, 10)));
  EXPECT_THAT(analysis_of({steady_pairs(15, 0), slower}).warnings,
              testing::ElementsAre(testing::Field(&Warning::message, testing::HasSubstr("rose by 100%"))));
}

}  // namespace
}  // namespace causal::experiments::simulation
