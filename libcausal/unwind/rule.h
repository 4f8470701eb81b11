// How to get from one frame to its caller, as read from a module's .eh_frame.
#pragma once

#include <cstddef>
#include <cstdint>

#include "libcausal/unwind/processor.h"

namespace causal::unwind {

/// Readable bytes of a module that include its .eh_frame and .eh_frame_hdr. Nothing outside them is read.
struct Tables {
  const std::byte* begin = nullptr;
  const std::byte* end = nullptr;
  const std::byte* eh_frame_hdr = nullptr;
  std::uint64_t address_of_begin = 0;  ///< In the address space of the program that is unwound.
};

/// Where the caller's value of a register is.
enum class Saved : std::uint8_t { kUnchanged, kLost, kAtCfa, kAtFp, kAtSp, kInRegister };

struct Rule {
  enum class Kind : std::uint8_t { kNone, kFound, kOutermost, kSignalFrame };
  enum Column { kReturnAddress, kFp, kBase, kColumns };

  Kind kind = Kind::kNone;

  // The canonical frame address, which is the caller's stack pointer, is `cfa_register` plus `cfa_offset`; or, if it
  // is indirect, the word stored there plus `cfa_addend`.
  std::uint8_t cfa_register = 0;
  bool cfa_is_indirect = false;
  Saved saved[kColumns] = {};
  std::int16_t cfa_addend = 0;
  std::int32_t cfa_offset = 0;
  std::int32_t operand[kColumns] = {};  ///< An offset, or for `kInRegister` the register.
};
static_assert(sizeof(Rule) == 24);

/// The rule at `pc`, which is a `Registers::lookup_pc()`. Damaged tables give `Kind::kNone`.
Rule find_rule(const Tables& tables, std::uint64_t pc);

/// For code without tables, such as a JIT's, that keeps a chain of frame pointers.
constexpr Rule frame_pointer_rule() {
  return {.kind = Rule::Kind::kFound,
          .cfa_register = processor::kFp,
          .saved = {Saved::kAtCfa, Saved::kAtCfa, Saved::kLost},
          .cfa_offset = 16,
          .operand = {-8, -16, 0}};
}

}  // namespace causal::unwind
