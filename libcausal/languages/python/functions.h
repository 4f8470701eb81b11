#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "libcausal/languages/python/line_table.h"
#include "libcausal/protocol/script_table.h"
#include "libcausal/symbols/language.h"
#include "libcausal/symbols/scope.h"

namespace causal::languages::python {

/// The Python functions that samples have met.
class Functions : public symbols::Language {
 public:
  /// `table` has those that the runtime has met, and is null where there is none.
  Functions(symbols::Scope scope, const protocol::ScriptTable* table) : scope_(std::move(scope)), table_(table) {}

  /// For one that was met from outside. Takes the key and the bytes of a `Description`, and returns its number.
  std::uint32_t add(std::uint64_t key, std::span<const char> description);

  [[nodiscard]] ModuleId module() const override;
  [[nodiscard]] std::string name() const override { return "[python]"; }
  [[nodiscard]] bool runs_on(std::string_view module_name) const override { return symbols::is_python(module_name); }
  std::uint64_t refresh() override;
  const std::vector<Frame>& frames_at(CodeAddress address) override;
  CodeAddress function_start(CodeAddress address) override;
  std::vector<AddressRange> ranges_where(CodeAddress inside_function,
                                         const symbols::FramePredicate& predicate) override;
  symbols::LineMatch line_ranges(std::string_view file_suffix, int line) override;
  symbols::FunctionMatch function_ranges(std::string_view name) override;
  std::vector<std::string> warnings() override;

 private:
  struct Function {
    std::string qualified_name;
    Frame frame;
    std::vector<LineRow> rows;
    std::map<int, std::vector<Frame>> frames_by_line;
  };

  Function* find(std::uint32_t number);
  Function* decode(std::uint32_t number, std::span<const char> description);
  std::string name_for(const std::string& qualified_name, const std::string& file);

  symbols::Scope scope_;
  const protocol::ScriptTable* table_;
  std::uint32_t revision_ = 0;
  std::map<std::uint32_t, Function> functions_;
  std::unordered_map<std::uint64_t, std::uint32_t> outside_numbers_;
  std::unordered_map<std::string, std::string> files_by_name_;
  std::vector<Frame> nameless_;
};

}  // namespace causal::languages::python
