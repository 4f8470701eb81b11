#pragma once

#include <functional>
#include <memory>

#include "libcausal/languages/jit/jit_process.h"
#include "libcausal/process/mappings.h"

namespace causal::languages {

/// How to tell that a process runs a language.
struct JitKind {
  ModuleId module;
  std::string name;
  /// How the name of the runtime's library begins.
  std::string library;
  /// Whether the program itself may hold the runtime, if there is no such library.
  bool may_be_linked_in = false;
  /// Null if the file that is mapped there is not the runtime.
  std::function<std::unique_ptr<JitProcess>(int pid, const process::Mapping&, CodeMap&)> open;
};

/// Looks at a process only once one of its stacks has code that no file describes.
std::unique_ptr<symbols::Language> make_jit_language(JitKind kind, const symbols::Scope& scope);

}  // namespace causal::languages
