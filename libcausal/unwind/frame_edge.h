// Generated code has no tables to say that its frame is not there yet, or no longer. The next instructions show it.
#pragma once

#include <cstdint>

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

/// The rule at `pc` if, within `most_steps` instructions and with no branch taken, the code begins a frame or leaves
/// without the help of the frame pointer. Otherwise, and on other processors than x86-64, `Kind::kNone`.
Rule rule_at_edge(const CodeReader& code, std::uint64_t pc, int most_steps);

/// How many bytes the straight code of a prologue, from `pc` to `end`, adds to the stack.
std::int32_t pushed_between(const CodeReader& code, std::uint64_t pc, std::uint64_t end);

}  // namespace causal::unwind
