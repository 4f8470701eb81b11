// Hand-written assembly often has no unwind table. But to return, a function must itself find its return address and
// restore its caller's registers. So we follow its instructions to a `ret`, and note what they do to the stack.
#pragma once

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

/// The rule for a frame that goes on at `pc`. `Kind::kNone` if no way out is found.
/// Past a call that never returns it can be wrong, so trust it only if it leads to an address that follows a call.
Rule rule_from_code(const CodeReader& code, std::uint64_t pc);

}  // namespace causal::unwind
