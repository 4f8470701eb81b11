#pragma once

#include <cstdint>

#include "libcausal/unwind/code_reader.h"

namespace causal::unwind::x86_64 {

/// The length of any instruction, and the operands of the few that move the stack or the pc.
struct Instruction {
  static constexpr std::uint8_t kNoBase = 0xff;
  static constexpr std::uint16_t kTwoBytes = 0x0f00;
  static constexpr std::uint16_t kOther = 0xffff;

  std::uint8_t length = 0;   ///< 0 for one that is invalid, or after which nothing runs.
  std::uint16_t opcode = 0;  ///< Its one byte, or `kTwoBytes` plus its second; `kOther` for all with more.
  bool is_wide = false;      ///< It works on 64 bits.
  bool is_memory = false;    ///< `base` plus `displacement` is an address, not a register.
  bool is_pc_relative = false;
  // Registers as instructions number them.
  std::uint8_t reg = 0;  ///< The one in the opcode, or else the middle field of ModRM.
  std::uint8_t base = kNoBase;
  std::int32_t displacement = 0;
  std::int32_t immediate = 0;
};

Instruction decode(const CodeReader& code, std::uint64_t address);

}  // namespace causal::unwind::x86_64
