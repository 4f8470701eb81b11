#pragma once

#include <cstdint>
#include <optional>

namespace causal::inline base {

/// DWARF's integer of variable length, from the bytes that `next_byte` gives. A signed one is in two's complement.
/// Nothing if it has more than 64 bits. Async-signal-safe.
template <class NextByte>
constexpr std::optional<std::uint64_t> read_leb128(bool is_signed, NextByte next_byte) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64;) {
    const std::uint64_t group = next_byte();
    value |= (group & 0x7f) << shift;
    shift += 7;
    if ((group & 0x80) == 0) return is_signed && (group & 0x40) != 0 && shift < 64 ? value | ~0ULL << shift : value;
  }
  return std::nullopt;
}

}  // namespace causal::base
