// What the runtime needs to know about x86-64.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>

namespace causal::runtime::processor {

/// The oldest symbol version of glibc on this processor, and the one that has today's `clock_gettime`.
inline constexpr char kBaseVersion[] = "GLIBC_2.2.5";
inline constexpr char kClockVersion[] = "GLIBC_2.17";
constexpr bool kHasAncientVersions = true;

inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long fourth asm("r10") = d;
  register long fifth asm("r8") = e;
  register long sixth asm("r9") = f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

/// Makes the calling function save the registers that unwinding depends on. /proc shows only a blocked thread's sp
/// and pc, and the sampler recovers the others from that frame.
[[gnu::always_inline]] inline void save_frame_registers() { asm volatile("" ::: "rbp", "rbx"); }

/// False once Go, when it is built without cgo, has put its own data in place of the C library's.
inline bool has_thread_locals() {
  std::uint64_t self = 0;
  asm volatile("mov %%fs:0, %0" : "=r"(self));
  return self != 0;
}

/// A shadow stack, whose pointer then reads as other than 0, forbids `return_from_signal`.
inline bool can_stop_calls() {
  std::uint64_t shadow_stack = 0;
  asm volatile("rdsspq %0" : "+r"(shadow_stack));
  return shadow_stack == 0;
}

inline std::uint64_t program_counter(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }

/// The kernel has put the call's number back.
inline void repeat_system_call(ucontext_t& context) {
  constexpr int kSyscallSize = 2;
  context.uc_mcontext.gregs[REG_RIP] -= kSyscallSize;
}

/// `rt_sigreturn`, which finds the context at the stack pointer.
inline void return_from_signal(ucontext_t& context) {
  asm volatile("mov %0, %%rsp; mov $15, %%eax; syscall" : : "r"(&context) : "memory");
  __builtin_unreachable();
}

// An entry patch: a jump to a stub that starts by counting.
constexpr bool kCanPatch = true;
constexpr std::size_t kJumpSize = 5;
constexpr std::uint8_t kJumpOpcode = 0xe9;
constexpr std::uint8_t kIdlePrefix = 0x2e;  ///< A segment, which a direct jump has no use for.
/// push %rax; movabs $COUNTER, %rax; lock incq (%rax); pop %rax. Compilers may keep any register live across a call
/// to a function that they can see, so none is scratch.
inline constexpr std::uint8_t kCountingCode[] = {0x50, 0x48, 0xb8, 0,    0,    0,    0,    0,
                                                 0,    0,    0,    0xf0, 0x48, 0xff, 0x00, 0x58};
constexpr std::size_t kCounterField = 3;

}  // namespace causal::runtime::processor
