#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/profile/stacks.h"
#include "libcausal/symbols/debug_info.h"
#include "libcausal/symbols/function_layout.h"
#include "libcausal/symbols/scope.h"
#include "libcausal/symbols/symbol_table.h"

namespace causal::symbols {

/// One out-of-line function, with its cold part.
struct CodeFunction {
  std::vector<Inlining> inlinings;
  std::vector<LayoutRow> rows;
  DebugUnit* unit = nullptr;
  const SymbolTable::Entry* symbol = nullptr;

  /// The part with the entry comes first.
  [[nodiscard]] const std::vector<AddressRange>& parts() const { return inlinings.front().ranges; }
  [[nodiscard]] std::uint64_t entry() const { return parts().front().begin; }
  /// `address` must lie in the function.
  [[nodiscard]] const LayoutRow& row_at(std::uint64_t address) const;
};

/// A program or library. All addresses here are its ELF virtual addresses.
class Module {
 public:
  /// `file` is null if it could not be read.
  Module(std::string path, std::unique_ptr<ElfFile> file, bool is_program, Scope scope);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const ElfFile* file() const { return file_.get(); }
  [[nodiscard]] bool is_system() const { return !is_program_ && is_system_library(path_); }
  bool has_own_lines();

  // These three need a file.
  const SymbolTable& symbols();
  DebugInfo& debug_info();
  std::string name_of(const CodeFunction& function, std::size_t inlining);

  /// Null where no function is known.
  const CodeFunction* function_at(std::uint64_t address);
  /// Innermost first.
  std::vector<Frame> frames_of(const CodeFunction& function, const LayoutRow& row);
  std::vector<Frame> frames_at(std::uint64_t address);

 private:
  bool in_scope(std::string_view source);

  std::string path_;
  std::string name_;
  bool is_program_;
  Scope scope_;
  std::unique_ptr<ElfFile> file_;
  std::unique_ptr<ElfFile> debug_file_;
  std::optional<SymbolTable> symbols_;
  std::optional<DebugInfo> debug_info_;
  std::optional<bool> has_own_lines_;
  std::map<std::string, bool, std::less<>> sources_in_scope_;
  std::map<const void*, CodeFunction> functions_;  ///< By the DWARF entry or symbol that describes each.
};

}  // namespace causal::symbols
