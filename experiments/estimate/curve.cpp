#include "experiments/estimate/curve.h"

#include <Eigen/Core>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>
#include <set>

#include "experiments/estimate/statistics.h"

namespace causal::experiments {
namespace {

constexpr std::size_t kObservationsForALine = 4;
constexpr std::size_t kObservationsForAKnee = 8;
constexpr std::size_t kSpeedupsForAKnee = 3;
// The fall in χ² that a knee must bring. Chance brings it about once in a hundred fits, the search included.
constexpr double kKneeEvidence = 9;
constexpr double kPlateauEvidence = 5;
// A slighter bend is no news, however sure it is.
constexpr double kLeastBend = 0.25;

// A bend can be laid through any one or two stray observations.
constexpr int kLeastOnEachSide = 3;
constexpr int kClearlyBeyond = 10;
// No speedup can save more than all of the cost.
constexpr double kWholeCost = 100;

/// gain = a·s + b·max(0, s − knee), or a·s alone.
struct Model {
  std::optional<int> knee;
  std::optional<double> full_slope;  ///< Set when a is given and b is −a.
  Eigen::Vector2d coefficients;
  Eigen::Matrix2d inverse_normal;
  double squares = 0;

  [[nodiscard]] Eigen::Vector2d basis(int speedup) const { return {speedup, knee ? std::max(0, speedup - *knee) : 0}; }
  [[nodiscard]] double at(int speedup) const { return coefficients.dot(basis(speedup)); }
};

double squares_of(const std::vector<Observation>& observations, const Model& model) {
  double sum = 0;
  for (const auto& [speedup, gain, weight] : observations) sum += weight * std::pow(gain - model.at(speedup), 2);
  return sum;
}

Model least_squares(const std::vector<Observation>& observations, std::optional<int> knee) {
  Model model{.knee = knee};
  Eigen::Matrix2d normal = Eigen::Matrix2d::Zero();
  Eigen::Vector2d moment = Eigen::Vector2d::Zero();
  for (const auto& [speedup, gain, weight] : observations) {
    const Eigen::Vector2d basis = model.basis(speedup);
    normal += weight * basis * basis.transpose();
    moment += weight * gain * basis;
  }
  if (!knee) normal(1, 1) = 1;
  model.inverse_normal = normal.inverse();
  model.coefficients = model.inverse_normal * moment;
  model.squares = squares_of(observations, model);
  return model;
}

/// The sandwich estimate (HC3), since noise differs from one speedup to the next.
Eigen::Matrix2d coefficient_covariance(const std::vector<Observation>& observations, const Model& model) {
  constexpr double kMostLeverage = 0.9;
  Eigen::Matrix2d covariance = Eigen::Matrix2d::Zero();
  for (const auto& [speedup, gain, weight] : observations) {
    const Eigen::Vector2d pull = weight * model.inverse_normal * model.basis(speedup);
    const double leverage = std::min(pull.dot(model.basis(speedup)), kMostLeverage);
    covariance += std::pow((gain - model.at(speedup)) / (1 - leverage), 2) * pull * pull.transpose();
  }
  return covariance;
}

/// The curve of a target that is wholly on the critical path until another path is longer, and then gains no more.
Model plateau_model(const std::vector<Observation>& observations, int knee, double full_slope) {
  Model model = least_squares(observations, knee);
  model.full_slope = full_slope;
  model.coefficients = {full_slope, -full_slope};
  model.squares = squares_of(observations, model);
  return model;
}

/// A model for each place that the knee may have. Below the first speedup all places fit alike, and so they do between
/// the last two.
std::vector<Model> bent_models(const std::vector<Observation>& observations, const std::set<int>& speedups,
                               std::optional<double> full_slope) {
  std::vector<Model> models;
  const auto has_support = [&](int knee) {
    return std::ranges::count_if(observations, [=](const Observation& one) {
             return one.speedup >= knee + kClearlyBeyond;
           }) >= kLeastOnEachSide;
  };
  for (int knee = *speedups.begin(); models.empty() || (knee <= *std::next(speedups.rbegin()) && has_support(knee));
       ++knee) {
    models.push_back(full_slope ? plateau_model(observations, knee, *full_slope) : least_squares(observations, knee));
  }
  return models;
}

Model closest(const std::vector<Model>& models) { return std::ranges::min(models, {}, &Model::squares); }

/// Weighs down what lies far from the model, so that a stall neither makes a knee nor hides one.
std::vector<Observation> without_outliers(std::vector<Observation> observations, const Model& model) {
  constexpr double kOutlyingDeviations = 2.5;
  std::vector<double> misses;
  misses.reserve(observations.size());
  for (const auto& [speedup, gain, weight] : observations) {
    misses.push_back(std::sqrt(weight) * std::abs(gain - model.at(speedup)));
  }
  const double limit = kOutlyingDeviations * kDeviationsPerMad * median(misses);
  for (std::size_t index = 0; index < misses.size(); ++index) {
    if (limit > 0 && misses[index] > limit) observations[index].weight *= std::pow(limit / misses[index], 2);
  }
  return observations;
}

bool bends_surely(const std::vector<Observation>& observations, const Model& bent) {
  const double bend = bent.coefficients[1];
  const auto is_before = [&](const Observation& one) { return one.speedup < bent.knee.value_or(0) + kClearlyBeyond; };
  if (std::ranges::count_if(observations, is_before) < kLeastOnEachSide) return false;
  // χ² takes all observations to be equally noisy, which the sandwich estimate does not.
  return std::abs(bend) > kLeastBend * std::abs(bent.coefficients[0]) &&
         bend * bend > kKneeEvidence / 2 * coefficient_covariance(observations, bent)(1, 1);
}

Model best_model(const std::vector<Observation>& observations, const std::set<int>& speedups,
                 std::optional<double> full_slope) {
  if (observations.size() < kObservationsForAKnee || speedups.size() < kSpeedupsForAKnee) {
    return least_squares(observations, std::nullopt);
  }
  const std::vector<Observation> tamed =
      without_outliers(observations, closest(bent_models(observations, speedups, {})));
  const Model line = least_squares(tamed, std::nullopt);
  const Model bent = closest(bent_models(tamed, speedups, {}));
  const double variance = bent.squares / static_cast<double>(observations.size() - 3);
  if (full_slope) {
    // With its slopes given, this shape has no more freedom than a line, and fixes the knee from far fewer pairs.
    const Model plateau = closest(bent_models(tamed, speedups, full_slope));
    if (line.squares - plateau.squares > kPlateauEvidence * variance &&
        plateau.squares - bent.squares < kPlateauEvidence * variance) {
      return plateau_model(observations, plateau.knee.value_or(0), *full_slope);
    }
  }
  const bool has_knee = line.squares - bent.squares > kKneeEvidence * variance && bends_surely(tamed, bent);
  return least_squares(observations, has_knee ? bent.knee : std::nullopt);
}

/// The variance of the fitted gain that comes from not knowing where the knee is: an average over all places for it,
/// weighted by their likelihoods.
std::vector<double> knee_variance(const std::vector<Observation>& observations, const Model& best,
                                  const std::set<int>& speedups) {
  std::vector<double> variance(*speedups.rbegin() + 1);
  if (!best.knee) return variance;
  const std::vector<Model> models = bent_models(observations, speedups, best.full_slope);
  const double least = closest(models).squares;
  if (least <= 0) return variance;
  const double noise = least / static_cast<double>(observations.size() - 3);
  double total = 0;
  for (const Model& model : models) {
    const double likelihood = std::exp((least - model.squares) / (2 * noise));
    total += likelihood;
    for (int speedup = 0; speedup <= *speedups.rbegin(); ++speedup) {
      variance[speedup] += likelihood * std::pow(model.at(speedup) - best.at(speedup), 2);
    }
  }
  for (double& value : variance) value /= total;
  return variance;
}

}  // namespace

std::optional<Fit> fit_curve(const std::vector<Observation>& all, std::optional<double> full_slope) {
  std::vector<Observation> observations = all;
  std::erase_if(observations, [](const Observation& one) { return one.speedup <= 0 || one.speedup > 100; });
  std::set<int> speedups;
  double pairs = 0;
  for (const Observation& observation : observations) {
    speedups.insert(observation.speedup);
    pairs += observation.weight;
  }
  if (observations.size() < kObservationsForALine || speedups.size() < 2) return std::nullopt;

  const Model model = best_model(observations, speedups, full_slope);
  const Eigen::Matrix2d covariance = coefficient_covariance(observations, model);
  const std::vector<double> from_knee = knee_variance(observations, model, speedups);
  const auto degrees_of_freedom = static_cast<double>(observations.size() - (model.knee ? 3 : 1));

  Fit fit{.slope = model.coefficients[0]};
  for (int speedup = 0; speedup <= *speedups.rbegin(); ++speedup) {
    const double variance = model.basis(speedup).dot(covariance * model.basis(speedup)) + from_knee[speedup];
    fit.band.push_back({speedup, t_estimate(std::min(model.at(speedup), kWholeCost), std::sqrt(std::max(variance, 0.0)),
                                            degrees_of_freedom)});
    fit.band.back().estimate.pairs = static_cast<std::size_t>(pairs);
  }
  fit.slope_interval = fit.band[1].estimate.interval.value_or(Interval{});
  fit.greatest = *std::ranges::max_element(fit.band, {}, [](const CurvePoint& point) {
    return point.estimate.p_value < kSignificance ? point.estimate.gain : 0;
  });
  if (model.knee) fit.knee = Knee{*model.knee, fit.band[*model.knee].estimate, model.coefficients.sum()};
  return fit;
}

}  // namespace causal::experiments
