#pragma once

#include <cstdint>

#include "libcausal/unwind/cursor.h"

namespace causal::unwind {

/// A register plus `offset`; or, if indirect, the word stored there plus `addend`.
struct Location {
  static constexpr std::uint8_t kNoRegister = 0xff;

  std::uint64_t offset = 0;
  std::int16_t addend = 0;
  std::uint8_t number = kNoRegister;
  bool is_indirect = false;
};

/// Reduces a DWARF expression to a `Location`, taking the program counter as a constant. That covers PLTs, functions
/// that realign their stack, and hand-written cryptography. Anything else gives a location with no register.
Location reduce_expression(Cursor expression, std::uint64_t pc);

}  // namespace causal::unwind
