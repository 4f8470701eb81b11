#pragma once

#include "libcausal/languages/languages.h"
#include "libcausal/profile/profile.h"
#include "libcausal/symbols/symbolizer.h"
#include "wallclock/stacks/stack_namer.h"

namespace causal::wallclock {

/// Names the stacks that are taken from outside a program, and lists their modules in its profile.
class SymbolNamer : public StackNamer {
 public:
  SymbolNamer(symbols::Symbolizer& symbolizer, Profile& profile) : symbolizer_(symbolizer), profile_(profile) {}

  /// Reads now the symbols of a language's runtime in the process, which can take a second in which nothing is sampled.
  void read_interpreters(int pid);

  ModuleId add_module(const ModuleFile& file) override;
  AddressRange find_eh_frame(const ModuleFile& file) override;
  std::string read_debug_frames(const ModuleFile& file) override;
  symbols::StackWalker* walker_of(ModuleId id) override {
    symbols::CodeTable* table = symbolizer_.code_table(id);
    return table == nullptr ? nullptr : table->walker();
  }
  unwind::JitFrame jit_frame(int pid, unwind::Registers& registers, const unwind::CodeReader& stack) override;
  process::Interpreter* interpreter_in(int pid, int tid) override {
    return languages::interpreter_in(symbolizer_, pid, tid);
  }
  StackId intern(std::span<const CodeAddress> innermost_first, int pid, bool truncated) override {
    return symbolizer_.intern(profile_.stacks, innermost_first, pid, truncated);
  }

 private:
  symbols::Symbolizer& symbolizer_;
  Profile& profile_;
  std::map<std::pair<std::string, std::uint64_t>, ModuleId> ids_;  ///< By path and inode.
  ModuleId last_id_ = 1 << 15;                                     ///< Above those that a runtime gives.
};

}  // namespace causal::wallclock
