#include "experiments/estimate/belief.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace causal::experiments {
namespace {

/// One normal component of the prior, in units of the ceiling.
struct Hypothesis {
  double probability;
  double mean;
  double deviation;
};

constexpr std::array<Hypothesis, 4> kHypotheses{{
    {0.35, 0.0, 0.05},  // Off the critical path.
    {0.30, 1.0, 0.15},  // Wholly on it.
    {0.32, 0.5, 0.30},  // Partly on it, or past its knee.
    {0.03, 0.0, 1.50},  // Contention, or a share that was measured badly.
}};

// How many pairs' worth of trust the usual noise gets beside a target's own.
constexpr double kTrustInUsualNoise = 4;
// A short window may hold no sample of a small target.
constexpr double kLeastCeiling = 0.3;
constexpr double kLeastError = 0.01;

}  // namespace

double gain_ceiling(double share, int speedup, double in_flight) {
  // Latency counts only the time while requests are in flight, and a queue multiplies what is saved then.
  constexpr double kQueueing = 1.5;
  const double reach = in_flight > 0 ? kQueueing * share / std::min(in_flight, 1.0) : share;
  return std::max(speedup * std::min(reach, in_flight > 0 ? kQueueing : 1), kLeastCeiling);
}

double moderated_error(const Evidence& evidence, double noise) {
  const double own_trust = evidence.variance > 0 ? evidence.pairs - 1 : 0;
  const double variance =
      (kTrustInUsualNoise * noise * noise + own_trust * evidence.variance) / (kTrustInUsualNoise + own_trust);
  return std::max(std::sqrt(variance / (evidence.pairs > 0 ? evidence.pairs : 1)), kLeastError);
}

Belief believe(double ceiling, const Evidence& evidence, double noise) {
  const double error_variance = std::pow(moderated_error(evidence, noise), 2);
  // The likelihood has Student's tails, so that one stalled pair does not overrule the share of time.
  const double tail = kTrustInUsualNoise + evidence.pairs;
  double total = 0;
  double first_moment = 0;
  double second_moment = 0;
  for (const Hypothesis& hypothesis : kHypotheses) {
    double weight = hypothesis.probability;
    double mean = hypothesis.mean * ceiling;
    double variance = std::pow(hypothesis.deviation * ceiling, 2);
    if (evidence.pairs > 0) {
      const double spread = variance + error_variance;
      const double surprise = evidence.gain - mean;
      const double degrees = std::min(tail, 30.0);
      weight *= std::pow(1 + surprise * surprise / (spread * degrees), -(degrees + 1) / 2) / std::sqrt(spread);
      mean += surprise * variance / spread;
      variance *= error_variance / spread;
    }
    total += weight;
    first_moment += weight * mean;
    second_moment += weight * (variance + mean * mean);
  }
  const double mean = first_moment / total;
  return {mean, std::sqrt(std::max(second_moment / total - mean * mean, kLeastError * kLeastError))};
}

}  // namespace causal::experiments
