// The program's loaded files, under ids that all processes share.
#pragma once

#include <cstdint>

#include "libcausal/base/code_address.h"
#include "libcausal/unwind/rule.h"

namespace causal::runtime {

struct CodeFacts {
  CodeAddress address;
  unwind::Rule rule;
};

/// Async-signal-safe.
CodeFacts facts_at(std::uint64_t pc);

/// Tells the profiler of modules whose code has not run yet, and puts its progress patches into them.
void announce_loaded_modules();
void announce_module_at(void* address);

}  // namespace causal::runtime
