#pragma once

#include "libcausal/runtime/loading/linkage.h"

namespace causal::languages::python {

/// Gives the address of a symbol that the interpreter exports, or 0.
class Symbols {
 public:
  explicit Symbols(const link_map& interpreter) : interpreter_(interpreter) {}

  std::uint64_t operator()(const char* name) const {
    // A program that names a library's variable has the copy that counts.
    const std::uintptr_t copy = program_.definition_of(name);
    return copy != 0 ? copy : interpreter_.definition_of(name);
  }

 private:
  runtime::Linkage program_{*_r_debug.r_map};
  runtime::Linkage interpreter_;
};

}  // namespace causal::languages::python
