// The names and sources of JavaScript functions.
#pragma once

#include <map>
#include <optional>

#include "libcausal/languages/javascript/v8_heap.h"
#include "libcausal/languages/jit/code_map.h"

namespace causal::languages {

/// `script` is as V8 names it: a path, a URL, or `node:fs`.
SourceFunction javascript_function(std::string name, std::string_view script, int line);

/// For a name such as `JS:*render /srv/pages.js:8:16`, where the mark tells the tier.
SourceFunction javascript_function_in_perf_map(std::string_view name);

class JavaScriptFunctions {
 public:
  struct Function {
    FunctionId id;
    const std::vector<std::uint32_t>* line_starts;

    /// For an offset into its script; 0 if that could not be read.
    [[nodiscard]] int line_at(std::int64_t position) const;
  };

  JavaScriptFunctions(const Exports& exports, V8Heap& heap, CodeMap& map);

  [[nodiscard]] bool is_understood() const { return info_name_ != 0 && info_script_ != 0 && script_name_ != 0; }
  /// Whether it is a `SharedFunctionInfo`.
  bool is_info(V8Object object) { return heap_.type_of(object) == info_type_; }
  /// Nothing for a built-in, which has no script.
  std::optional<Function> read(V8Object info);
  /// Addresses whose contents change when the place of `info` is given to another.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> witnesses_of(V8Object info) const {
    return {info + info_name_, info + info_script_};
  }

 private:
  struct Heading {
    std::string name;
    std::int64_t position = -1;
  };

  Heading heading_in(V8Object scope);
  const std::vector<std::uint32_t>& line_starts_of(V8Object script, const std::string& name);

  V8Heap& heap_;
  CodeMap& map_;
  int info_type_;
  int scope_type_;
  int script_type_;
  int info_name_;
  int info_script_;
  int info_number_;  ///< Among the functions of its script. It follows the flags.
  int script_name_;
  int script_source_;
  int scope_local_count_;
  int scope_first_local_;
  /// By a script's name and length.
  std::map<std::pair<std::string, std::uint32_t>, std::vector<std::uint32_t>> line_starts_;
};

}  // namespace causal::languages
