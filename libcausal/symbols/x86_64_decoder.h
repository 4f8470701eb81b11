#pragma once

#include <capstone.h>

#include <bitset>
#include <optional>
#include <string_view>
#include <vector>

#include "libcausal/symbols/x86_64.h"

namespace causal::symbols::x86_64 {

/// General registers, whatever part of each is meant.
using RegisterSet = std::bitset<16>;

struct Instruction {
  std::uint64_t address;
  std::string_view bytes;
  unsigned id;
  std::uint8_t modrm_offset;
  std::optional<std::uint64_t> branch_target;
  std::optional<std::uint64_t> data_target;  ///< Of an operand that is relative to the instruction pointer.
  int memory_operand = -1;                   ///< Its place, where 0 is the destination.
  bool uses_stack_pointer = false;
  RegisterSet reads;
  RegisterSet writes;

  [[nodiscard]] std::uint64_t end() const { return address + bytes.size(); }
  [[nodiscard]] bool ends_flow() const { return id == X86_INS_RET || id == X86_INS_JMP || id == X86_INS_UD2; }
};

class Decoder {
 public:
  Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  std::optional<Instruction> decode(std::string_view code, std::uint64_t address);
  /// Up to the first that cannot be decoded.
  std::vector<Instruction> decode_all(const Code& code);

 private:
  csh handle_ = 0;
  cs_insn* decoded_ = nullptr;
};

}  // namespace causal::symbols::x86_64
