#include <algorithm>
#include <span>

#include "libcausal/symbols/x86_64_decoder.h"

namespace causal::symbols::x86_64 {
namespace {

/// In instructions. A longer loop may be real work that is only now and then tried again.
constexpr std::ptrdiff_t kLongestSpin = 12;

bool is_any_of(unsigned id, std::initializer_list<x86_insn> ids) { return std::ranges::count(ids, id) > 0; }

bool only_compares(const Instruction& instruction) {
  return is_any_of(instruction.id, {X86_INS_CMP, X86_INS_TEST, X86_INS_BT});
}

bool only_sets_registers(const Instruction& instruction) {
  return instruction.memory_operand != 0 &&
         is_any_of(instruction.id, {X86_INS_MOV, X86_INS_MOVZX, X86_INS_MOVSX, X86_INS_MOVSXD, X86_INS_LEA, X86_INS_AND,
                                    X86_INS_OR, X86_INS_XOR, X86_INS_ADD, X86_INS_SUB, X86_INS_INC, X86_INS_DEC,
                                    X86_INS_SHL, X86_INS_SHR, X86_INS_SAR, X86_INS_NOP, X86_INS_PAUSE});
}

/// A failed attempt leaves the lock as it was.
bool tries_lock(const Instruction& instruction) {
  return instruction.memory_operand >= 0 && is_any_of(instruction.id, {X86_INS_XCHG, X86_INS_CMPXCHG, X86_INS_BTS});
}

/// `loop` ends with a branch to its start.
bool waits_for_memory(std::span<const Instruction> loop) {
  RegisterSet written;
  RegisterSet read_first;
  bool loads = false;
  bool pauses = false;
  bool computes = false;
  int exits = 0;
  for (const Instruction& instruction : loop) {
    const bool branches = instruction.branch_target && instruction.id != X86_INS_CALL;
    if (!branches && !only_compares(instruction) && !only_sets_registers(instruction) && !tries_lock(instruction))
      return false;
    // A swap of what the turn has just computed from memory is an update, and work even when it must be tried again.
    if (instruction.id == X86_INS_CMPXCHG && computes) return false;
    computes |= is_any_of(instruction.id,
                          {X86_INS_LEA, X86_INS_ADD, X86_INS_SUB, X86_INS_INC, X86_INS_DEC, X86_INS_OR, X86_INS_AND});
    if (instruction.ends_flow() && &instruction != &loop.back()) return false;
    exits += branches && !instruction.ends_flow() ? 1 : 0;
    loads |= instruction.memory_operand >= 0;
    pauses |= instruction.id == X86_INS_PAUSE;
    // `xor eax, eax` reads nothing.
    const bool clears = instruction.id == X86_INS_XOR && instruction.memory_operand < 0 &&
                        instruction.reads.count() == 1 && instruction.modrm_offset + 1U == instruction.bytes.size();
    if (!clears) read_first |= instruction.reads & ~written;
    if (!only_compares(instruction)) written |= instruction.writes;
    if (instruction.id == X86_INS_CMPXCHG) written.set(0);  // Capstone leaves out that a failure loads rax.
  }
  // If no turn leaves anything to the next, only another thread can end the loop. One that pauses may count its turns,
  // but with the count as its only exit it is a delay.
  return loads && exits > 0 && ((read_first & written).none() || (pauses && exits > 1));
}

}  // namespace

std::vector<AddressRange> spin_loops(const Code& code) {
  const std::vector<Instruction> all = Decoder().decode_all(code);
  std::vector<AddressRange> spins;
  for (auto last = all.begin(); last != all.end(); ++last) {
    if (!last->branch_target) continue;
    const auto earliest = last - std::min(last - all.begin(), kLongestSpin - 1);
    const auto first = std::ranges::find(earliest, last, *last->branch_target, &Instruction::address);
    if (first != last && waits_for_memory({first, last + 1})) spins.push_back({first->address, last->end()});
  }
  return spins;
}

}  // namespace causal::symbols::x86_64
