// What unwinding needs to know about x86-64.
#pragma once

#include <sys/ucontext.h>

#include <cstddef>
#include <cstdint>

#include "libcausal/unwind/registers.h"

namespace causal::unwind {
namespace processor {

// Registers as DWARF numbers them.
constexpr unsigned kBase = 3;
constexpr unsigned kFp = 6;
constexpr unsigned kSp = 7;
constexpr unsigned kPc = 16;
constexpr unsigned kReturnAddress = 16;
constexpr unsigned kRegisterCount = 17;
constexpr bool kHasLinkRegister = false;

/// Where `mcontext_t` keeps a register.
constexpr unsigned context_index(unsigned dwarf_number) {
  constexpr std::uint8_t kIndexes[kRegisterCount] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                     REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                     REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  return kIndexes[dwarf_number];
}

/// From the stack pointer of the signal trampoline to the interrupted registers.
constexpr std::size_t kSignalRegistersOffset = offsetof(ucontext_t, uc_mcontext.gregs);

/// mov $SYS_rt_sigreturn, %rax; syscall
inline constexpr std::uint8_t kSignalTrampoline[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};

constexpr std::uint64_t without_signature(std::uint64_t return_address) { return return_address; }

inline const std::uint64_t* registers_in(const ucontext_t& context) {
  return reinterpret_cast<const std::uint64_t*>(context.uc_mcontext.gregs);
}

}  // namespace processor

/// The caller's own registers. They are good for unwinding until it returns.
[[gnu::always_inline]] inline Registers current_registers() {
  Registers registers{.fp_known = true, .base_known = true};
  asm volatile("mov %%rbp, %0; mov %%rbx, %1; mov %%rsp, %2; lea 0(%%rip), %3; nop"
               : "=a"(registers.fp), "=c"(registers.base), "=d"(registers.sp), "=S"(registers.pc));
  return registers;
}

}  // namespace causal::unwind
