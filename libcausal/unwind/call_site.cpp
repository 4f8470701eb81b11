#include "libcausal/unwind/call_site.h"

namespace causal::unwind {

#ifdef __x86_64__
namespace {

/// The length of `call *operand`, given the bytes after its opcode; 0 if they are of another instruction.
std::size_t indirect_call_length(std::uint8_t modrm, std::uint8_t sib) {
  const unsigned mode = modrm >> 6;
  const unsigned operand = modrm & 7;
  if (((modrm >> 3) & 7) != 2) return 0;
  if (mode == 3) return 2;
  const bool has_sib = operand == 4;
  const bool has_no_base = mode == 0 && (has_sib ? sib & 7 : operand) == 5;
  const std::size_t displacement = mode == 2 || has_no_base ? 4 : mode;
  return 2 + (has_sib ? 1 : 0) + displacement;
}

}  // namespace

CallSite call_before(const CodeReader& code, std::uint64_t return_address) {
  constexpr std::uint8_t kDirect = 0xe8;
  constexpr std::uint8_t kIndirect = 0xff;
  constexpr std::size_t kLongest = 7;
  std::uint8_t before[kLongest] = {};
  // The code may begin within these bytes, with nothing mapped before it.
  std::size_t size = kLongest;
  while (size > 0 && code.read(return_address - size, before + kLongest - size, size) < size) --size;
  const std::uint8_t* const end = before + kLongest;
  if (end[-5] == kDirect) {
    std::int32_t distance = 0;
    __builtin_memcpy(&distance, end - sizeof distance, sizeof distance);
    return {true, return_address + distance};
  }
  for (std::size_t length = 2; length <= kLongest; ++length) {
    const std::uint8_t* const start = end - length;
    if (start[0] == kIndirect && indirect_call_length(start[1], length > 2 ? start[2] : 0) == length) return {true};
  }
  return {};
}
#else
CallSite call_before(const CodeReader& code, std::uint64_t return_address) {
  std::uint32_t instruction = 0;
  const std::uint64_t address = return_address - sizeof instruction;
  code.read(address, reinterpret_cast<std::uint8_t*>(&instruction), sizeof instruction);
  const bool is_bl = (instruction >> 26) == 0x25;
  if (is_bl) return {true, address + (static_cast<std::int32_t>(instruction << 6) >> 4)};
  const bool is_blr = (instruction & 0xfefff000) == 0xd63f0000;  // With or without authentication.
  return {is_blr};
}
#endif

}  // namespace causal::unwind
