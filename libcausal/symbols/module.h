#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/profile/stacks.h"
#include "libcausal/symbols/call_graph.h"
#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/debug_info.h"
#include "libcausal/symbols/function_layout.h"
#include "libcausal/symbols/interpreter.h"
#include "libcausal/symbols/namesakes.h"
#include "libcausal/symbols/scope.h"
#include "libcausal/symbols/symbol_table.h"

namespace causal::symbols {

/// One out-of-line function, with its cold part.
struct CodeFunction {
  std::vector<Inlining> inlinings;
  std::vector<LayoutRow> rows;
  DebugUnit* unit = nullptr;
  const SymbolTable::Entry* symbol = nullptr;
  Folding folding;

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
  Module(std::string path, std::unique_ptr<ElfFile> file, bool is_program, Scope scope,
         const DebugFolders& folders = {});

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Null too if it was overwritten before its symbols were read.
  [[nodiscard]] const ElfFile* file() const;
  [[nodiscard]] bool is_program() const { return is_program_; }
  [[nodiscard]] bool is_system() const { return !is_program_ && is_system_library(path_); }
  [[nodiscard]] Interpreter interpreter() const { return interpreter_; }
  bool has_own_lines();

  // These five need a file.
  const SymbolTable& symbols();
  DebugInfo& debug_info();
  std::string name_of(const CodeFunction& function, std::size_t inlining);
  /// With its source in front, if that is needed to tell it from another.
  std::string unique_name(const std::string& name, const std::optional<Dwarf_Die>& entry,
                          const SymbolTable::Entry* symbol);
  /// Its name as in frames, and for a function with no name, what calls it and what it calls.
  std::string describe(const CodeFunction& function, const std::string& seen_under);

  /// Null where no function is known.
  const CodeFunction* function_at(std::uint64_t address);
  /// Innermost first.
  std::vector<Frame> frames_of(const CodeFunction& function, const LayoutRow& row);
  std::vector<Frame> frames_at(std::uint64_t address);

 private:
  std::string plain_name_of(const CodeFunction& function, std::size_t inlining);
  bool in_scope(std::string_view source);

  std::string path_;
  std::string name_;
  bool is_program_;
  Scope scope_;
  std::unique_ptr<ElfFile> file_;
  Interpreter interpreter_ = interpreter_in(path_, file_.get());
  std::unique_ptr<ElfFile> debug_file_;
  bool uses_debug_file_lines_ = false;
  std::unique_ptr<ElfFile> supplement_;
  std::optional<SymbolTable> symbols_;
  std::optional<DebugInfo> debug_info_;
  std::optional<Namesakes> namesakes_;
  std::optional<CallGraph> call_graph_;
  std::optional<bool> has_own_lines_;
  std::map<std::string, bool, std::less<>> sources_in_scope_;
  std::map<const void*, CodeFunction> functions_;  ///< By the DWARF entry or symbol that describes each.
};

}  // namespace causal::symbols
