// From the pairs of one target at one speedup to a gain. docs/statistics.md gives the reasons.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "experiments/estimate/estimate.h"
#include "libcausal/profile/experiments.h"

namespace causal::experiments {

enum class Metric : std::uint8_t { kTimePerUnit, kMeanLatency, kMedianLatency, kP99Latency };

constexpr Metric main_metric(PointKind kind) {
  return kind == PointKind::kLatency ? Metric::kMeanLatency : Metric::kTimePerUnit;
}

using PairList = std::vector<const Pair*>;

/// One of a set of nearly independent gains whose mean is the estimate.
struct Batch {
  double gain = 0;
  double pairs = 0;
};

struct Measurement {
  Estimate estimate;
  std::vector<Batch> batches;
};

/// Null when the window did not read the point.
/// So many confirming pairs are published without a target's screening pairs.
inline constexpr std::size_t kPairsToConfirm = 4;

const Reading* find_reading(const Window& window, PointId point);

/// Takes every pair given, in time order, and weights by no phase. Nothing when either side has too few visits.
std::optional<Measurement> measure_gain(const PairList& pairs, PointId point, Metric metric);

/// Leaves out the pairs that a finer grain or a higher washout level superseded.
PairList latest_generation(PairList pairs);

/// The gain from an ad-hoc list of pairs of one target and speedup, whatever their roles.
std::optional<Estimate> estimate_gain(std::span<const Pair> pairs, PointId point, Metric metric);

/// The speedup nearest the usual one, the larger of two as near. Zero only if there is no other.
int reference_speedup(const std::vector<int>& speedups);

}  // namespace causal::experiments
