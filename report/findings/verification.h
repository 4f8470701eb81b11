// What `verify` found.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/findings/gains.h"

namespace causal::report {

/// In seconds: a run, a visit, or a request.
struct MeasuredCost {
  Point point;  ///< `kWholeRunPoint` for the run time.
  Comparison comparison;
};

struct PredictionCheck {
  std::string target;
  Comparison speedup;  ///< Of the target itself: its seconds for each unit of progress.
  std::optional<experiments::Prediction> prediction;
};

struct Verification {
  std::string old_command;
  std::string new_command;
  std::size_t runs = 0;             ///< Of each.
  MeasuredCost main;                ///< What the verdict goes by.
  std::vector<MeasuredCost> costs;  ///< The run time, unless runs were cut off, then every point.
  std::optional<PredictionCheck> check;
  std::vector<std::string> warnings;
};

/// `faster`, `slower` or `no change`.
std::string_view change_name(const Comparison& comparison);

/// Whether the two differ by no more than their margins and the point that stretching can cost.
/// Nothing where the margins are too wide to tell.
std::optional<bool> prediction_holds(const PredictionCheck& check, const Estimate& real);

}  // namespace causal::report
