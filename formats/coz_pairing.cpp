#include "formats/coz_pairing.h"

#include <map>
#include <optional>
#include <set>

namespace causal::formats {
namespace {

/// Further away, another line's baseline is likely to be of another phase of the program.
constexpr std::size_t kFurthestBorrowed = 20;

using Positions = std::set<std::size_t>;

std::size_t take_nearest(Positions& candidates, std::size_t position) {
  auto nearest = candidates.lower_bound(position);
  if (nearest == candidates.end() ||
      (nearest != candidates.begin() && position - *std::prev(nearest) < *nearest - position)) {
    --nearest;
  }
  return candidates.extract(nearest).value();
}

PointId first_point(const CozExperiment& experiment) { return experiment.window.readings.front().point; }

std::optional<std::size_t> borrow(const std::vector<CozExperiment>& all, std::size_t position, const Positions& used) {
  for (std::size_t distance = 1; distance <= kFurthestBorrowed; ++distance) {
    for (const std::size_t other : {position - distance, position + distance}) {
      if (other < all.size() && all[other].speedup == 0 && first_point(all[other]) == first_point(all[position]) &&
          !used.contains(other)) {
        return other;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Pair> pair_with_baselines(const std::vector<CozExperiment>& experiments) {
  struct Line {
    Positions baselines;
    Positions unpaired;
  };
  std::map<std::pair<TargetId, PointId>, Line> lines;
  for (std::size_t position = 0; position < experiments.size(); ++position) {
    Line& line = lines[{experiments[position].target, first_point(experiments[position])}];
    (experiments[position].speedup == 0 ? line.baselines : line.unpaired).insert(position);
  }

  std::map<std::size_t, std::size_t> baseline_of;
  for (auto& [key, line] : lines) {
    for (const std::size_t baseline : line.baselines) {
      if (!line.unpaired.empty()) baseline_of[take_nearest(line.unpaired, baseline)] = baseline;
    }
    for (const std::size_t position : line.unpaired) {
      if (const auto baseline = borrow(experiments, position, line.baselines)) {
        baseline_of[position] = *baseline;
        line.baselines.insert(*baseline);
      }
    }
  }

  std::vector<Pair> pairs;
  pairs.reserve(baseline_of.size());
  for (const auto& [position, baseline] : baseline_of) {
    const CozExperiment& experiment = experiments[position];
    pairs.push_back({.target = experiment.target,
                     .speedup = experiment.speedup,
                     .baseline = experiments[baseline].window,
                     .experiment = experiment.window});
  }
  return pairs;
}

}  // namespace causal::formats
