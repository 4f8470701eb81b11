// What unwinding needs to know about AArch64.
#pragma once

#include <signal.h>
#include <sys/ucontext.h>

#include <cstddef>
#include <cstdint>

#include "libcausal/unwind/registers.h"

namespace causal::unwind {
namespace processor {

// Registers as DWARF numbers them.
constexpr unsigned kBase = 19;
constexpr unsigned kFp = 29;
constexpr unsigned kReturnAddress = 30;
constexpr unsigned kSp = 31;
constexpr unsigned kPc = 32;
constexpr unsigned kRegisterCount = 33;
constexpr bool kHasLinkRegister = true;

/// Where `mcontext_t` keeps a register: sp and pc follow x0 to x30.
constexpr unsigned context_index(unsigned dwarf_number) { return dwarf_number; }

/// From the stack pointer of the signal trampoline to the interrupted registers.
constexpr std::size_t kSignalRegistersOffset = sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.regs);

/// mov x8, #SYS_rt_sigreturn; svc #0
inline constexpr std::uint8_t kSignalTrampoline[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};

/// Pointer authentication signs a return address in the bits above the address space.
constexpr std::uint64_t without_signature(std::uint64_t return_address) { return return_address & ((1ULL << 48) - 1); }

inline const std::uint64_t* registers_in(const ucontext_t& context) {
  return reinterpret_cast<const std::uint64_t*>(context.uc_mcontext.regs);
}

}  // namespace processor

/// The caller's own registers. They are good for unwinding until it returns.
[[gnu::always_inline]] inline Registers current_registers() {
  Registers registers{.fp_known = true, .base_known = true, .lr_known = true};
  asm volatile("str x29, %0; str x19, %1; str x30, %2; mov %3, sp; adr %4, ."
               : "=m"(registers.fp), "=m"(registers.base), "=m"(registers.lr), "=&r"(registers.sp),
                 "=&r"(registers.pc));
  return registers;
}

}  // namespace causal::unwind
