// What `verify` found, and how it is shown.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "experiments/estimate/comparison.h"
#include "report/text_layout.h"

namespace causal {

/// In seconds: a run, a visit, or a request.
struct MeasuredCost {
  Point point;  ///< `kWholeRunPoint` for the run time.
  Comparison comparison;
};

struct PredictionCheck {
  std::string target;
  Comparison speedup;  ///< Of the target itself: its seconds for each unit of progress.
  std::optional<Prediction> prediction;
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

void write_verification(std::ostream& out, const Verification& verification, const TextStyle& style = {});

/// One line. docs/verify.md lists the fields.
std::string verification_json(const Verification& verification);

}  // namespace causal
