#pragma once

#include <cstdint>

namespace causal::protocol {

/// How to count a function's entries. The runtime builds a stub that increments a counter and goes on with `moved`,
/// then writes a jump to that stub over the instructions at `address`. Addresses are ELF virtual addresses.
struct EntryPatch {
  static constexpr int kMaxReplaced = 24;
  static constexpr int kMaxMoved = 96;
  static constexpr int kMaxFixups = 8;

  /// A 32-bit field of `moved` that must hold the distance from the end of its instruction to `target`.
  struct Fixup {
    std::uint32_t field;
    std::uint32_t instruction_end;
    std::uint64_t target;
  };

  std::uint64_t address;
  std::uint32_t first_size;             ///< Of the first instruction, inside which no thread can be.
  std::uint32_t replaced_size;          ///< Whole instructions, at least as long as the jump.
  std::uint8_t replaced[kMaxReplaced];  ///< What must be found at `address`.
  std::uint32_t moved_size;
  std::uint8_t moved[kMaxMoved];  ///< Does what `replaced` did, and ends by jumping back.
  std::uint32_t fixup_count;
  Fixup fixups[kMaxFixups];
};

}  // namespace causal::protocol
