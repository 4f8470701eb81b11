#pragma once

#include <cstdint>

#include "libcausal/unwind/code_reader.h"
#include "libcausal/unwind/rule.h"

namespace causal::unwind {

/// The instruction before a return address.
struct CallSite {
  bool is_call = false;
  std::uint64_t target = 0;  ///< Of a direct call.
};

CallSite call_before(const CodeReader& code, std::uint64_t return_address);

/// Whether a return address that follows no call was put on a new stack by whoever made it, as `makecontext` does. It
/// is then the start of a routine that ends the fiber, and has no caller. `rule` is that of the tables for the very
/// address.
constexpr bool is_fiber_exit(const Rule& rule) {
  constexpr std::int32_t kFrameAtEntry = processor::kHasLinkRegister ? 0 : 8;
  return rule.kind != Rule::Kind::kFound || (rule.cfa_register == processor::kSp && rule.cfa_offset == kFrameAtEntry);
}

}  // namespace causal::unwind
