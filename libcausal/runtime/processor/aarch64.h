// What the runtime needs to know about AArch64.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>

namespace causal::runtime::processor {

inline constexpr char kBaseVersion[] = "GLIBC_2.17";
inline constexpr char kClockVersion[] = "GLIBC_2.17";
constexpr bool kHasAncientVersions = false;

inline long system_call(long number, long a, long b, long c, long d, long e, long f) {
  register long x8 asm("x8") = number;
  register long x0 asm("x0") = a;
  register long x1 asm("x1") = b;
  register long x2 asm("x2") = c;
  register long x3 asm("x3") = d;
  register long x4 asm("x4") = e;
  register long x5 asm("x5") = f;
  asm volatile("svc #0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
  return x0;
}

/// The frame pointer is saved by every function that calls another.
[[gnu::always_inline]] inline void save_frame_registers() { asm volatile("" ::: "x19"); }

inline bool has_thread_locals() { return true; }

// Fine ticks have never been run here, so no call is ever stopped.
inline bool can_stop_calls() { return false; }
inline std::uint64_t program_counter(const ucontext_t& context) { return context.uc_mcontext.pc; }
inline void repeat_system_call(ucontext_t& /*context*/) {}
inline void return_from_signal(ucontext_t& /*context*/) {}

// The profiler plans no entry patches here.
constexpr bool kCanPatch = false;
constexpr std::size_t kJumpSize = 4;
constexpr std::uint8_t kJumpOpcode = 0;
constexpr std::uint8_t kIdlePrefix = 0;
inline constexpr std::uint8_t kCountingCode[8] = {};
constexpr std::size_t kCounterField = 0;

}  // namespace causal::runtime::processor
