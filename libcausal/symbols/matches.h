// What a search of one module for a line or a function finds. All ranges hold code addresses, sorted and merged.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libcausal/base/code_address.h"
#include "libcausal/protocol/entry_patch.h"
#include "libcausal/symbols/interpreter.h"

namespace causal::symbols {

struct LineMatch {
  std::vector<AddressRange> ranges;
  std::vector<std::string> files;  ///< The full paths that have code on the line or, if none has, on any line.
  std::vector<int> nearest_lines;  ///< When `ranges` is empty: the closest lines that have code, ascending.
};

struct FunctionMatch {
  std::vector<AddressRange> ranges;
  std::vector<std::string> names;  ///< The matching functions, named as in frames.
  /// When `ranges` is empty, it may be set: finds names that may have been meant, best first. That takes long.
  std::function<std::vector<std::string>()> find_similar;
  std::vector<CodeAddress> entries;  ///< Where calls enter each out-of-line copy.
  bool has_inlined_copies = false;
  Interpreter interpreter = Interpreter::kNone;  ///< Of the module that was searched.
};

/// How to count the entries of one out-of-line copy of a function.
struct EntryPlan {
  CodeAddress entry = 0;
  std::optional<protocol::EntryPatch> patch;
  std::string refusal;  ///< Without a patch, a clause such as `it is shorter than a jump`.
};

/// For `LineMatch::nearest_lines`.
std::vector<int> lines_around(const std::set<int>& lines, int wanted);

/// Sorts `ranges` and joins those that touch.
std::vector<AddressRange> merged(std::vector<AddressRange> ranges);

}  // namespace causal::symbols
