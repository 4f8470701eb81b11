#pragma once

#include <cstdint>

namespace causal::unwind {

/// The few registers that finding a caller depends on.
struct Registers {
  std::uint64_t pc = 0;
  std::uint64_t sp = 0;
  std::uint64_t fp = 0;
  std::uint64_t base = 0;  ///< The saved register in which code that realigns its stack keeps the old one.
  std::uint64_t lr = 0;    ///< Where the processor has a link register.
  /// Every register, in the order of `mcontext_t`. Only the innermost frame can have them, and it seldom needs them.
  const std::uint64_t* all = nullptr;
  bool fp_known = false;
  bool base_known = false;
  bool lr_known = false;
  bool pc_is_exact = true;  ///< False for a return address, which may lie past the end of the calling function.

  /// An address inside the instruction that this frame is executing.
  [[nodiscard]] std::uint64_t lookup_pc() const { return pc_is_exact ? pc : pc - 1; }
};

}  // namespace causal::unwind
