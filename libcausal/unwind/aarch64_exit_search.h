// `rule_from_code` for AArch64, where neither linkage stubs nor the kernel's vDSO have unwind tables.
#pragma once

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind::aarch64 {

/// Defined only on that processor.
Rule rule_at_exit(const CodeReader& code, std::uint64_t pc);

}  // namespace causal::unwind::aarch64
