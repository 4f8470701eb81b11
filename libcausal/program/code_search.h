// What `--line`, `--function` and `--progress` have in common: a name that is sought in module after module.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "libcausal/symbols/symbolizer.h"

namespace causal::program {

struct SourceLine {
  std::string file;
  int line = 0;
};

/// Nothing unless `text` is FILE:LINE.
std::optional<SourceLine> parse_source_line(const std::string& text);

/// Gathers what was found instead, for the message when no module has the code.
class NearMisses {
 public:
  void add(const symbols::LineMatch& match);
  void add(const symbols::FunctionMatch& match);

  /// Such as `--line a.cpp:7 has no code. The nearest lines that have some: 6, 9.`
  [[nodiscard]] std::string explain_line(const std::string& option, const SourceLine& place) const;
  [[nodiscard]] std::string explain_function(const std::string& option, const std::string& name) const;
  /// Whether the file was found, so that the line is known to have no code in it.
  [[nodiscard]] bool has_file() const { return !lines_.empty(); }

 private:
  std::set<int> lines_;
  std::vector<decltype(symbols::FunctionMatch::find_similar)> name_finders_;
  decltype(symbols::FunctionMatch::find_similar) script_finder_;
  symbols::Interpreter interpreter_ = symbols::Interpreter::kNone;
};

/// A sentence without its full stop, since it ends in an option.
std::string how_to_mark_progress(symbols::Interpreter interpreter);

/// Relative to the working folder if it lies below that.
std::string display_path(const std::string& path);

}  // namespace causal::program
