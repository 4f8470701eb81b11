#pragma once

#include "commands/options/common.h"
#include "report/findings/difference.h"
#include "report/text/text_layout.h"

namespace causal::commands {

/// What one side takes from its profiles, beyond what both do.
struct DiffSide {
  std::string since;
  std::string until;
  std::vector<std::string> labels;
};

struct DiffOptions {
  selection::ProfileInput input;  ///< Two paths, or one that both sides take a part of.
  DiffSide before;
  DiffSide after;
  std::string split;  ///< The moment at which the one side ends and the other begins.
  std::string view = "cpu";
  std::string format;  ///< `table`, `folded` or `svg`; empty to go by the output's name.
  std::string point;   ///< The unit of work; empty for the first progress point that both sides reached.
  bool normalize = false;
  bool all = false;
  report::FlameOptions drawing;
  report::TextStyle style;  ///< For `out`.
  std::string output;       ///< Empty for `out`.
};

Syntax syntax_of(DiffOptions& options);

struct ProfileDifference {
  report::Difference difference;
  report::Basis basis;
  Origin origin = Origin::kImport;  ///< Of the later side.
};

/// What `diff_profiles` shows. For a table, the default format, the stacks have no thread names.
ProfileDifference compare_profiles(const DiffOptions& options, const selection::WarningHandler& warn);

void diff_profiles(const DiffOptions& options, std::ostream& out, const selection::WarningHandler& warn);

}  // namespace causal::commands
