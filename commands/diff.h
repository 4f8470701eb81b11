#pragma once

#include <ostream>

#include "commands/load_input.h"
#include "report/difference.h"
#include "report/flame_graph.h"
#include "report/text_layout.h"

namespace causal {

/// What one side takes from its profiles, beyond what both do.
struct DiffSide {
  std::string since;
  std::string until;
  std::vector<std::string> labels;
};

struct DiffOptions {
  ProfileInput input;  ///< Two paths, or one that both sides take a part of.
  DiffSide before;
  DiffSide after;
  std::string split;  ///< The moment at which the one side ends and the other begins.
  std::string view = "cpu";
  std::string format;  ///< `table`, `folded` or `svg`; empty to go by the output's name.
  std::string point;   ///< The unit of work; empty for the first progress point that both sides reached.
  bool normalize = false;
  bool all = false;
  FlameOptions drawing;
  TextStyle style;     ///< For `out`.
  std::string output;  ///< Empty for `out`.
};

struct ProfileDifference {
  Difference difference;
  Basis basis;
  Origin origin = Origin::kImport;  ///< Of the later side.
};

/// What `diff_profiles` shows. For a table, the default format, the stacks have no thread names.
ProfileDifference compare_profiles(const DiffOptions& options, const WarningHandler& warn);

void diff_profiles(const DiffOptions& options, std::ostream& out, const WarningHandler& warn);

}  // namespace causal
