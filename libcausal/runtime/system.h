// The kernel, reached directly: these calls leave errno alone, are no cancellation points, and meet nobody's wrappers.
#pragma once

#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <ctime>
#include <type_traits>

#include "libcausal/protocol/time.h"

#if defined(__x86_64__)
#include "libcausal/runtime/processor/x86_64.h"
#else
#include "libcausal/runtime/processor/aarch64.h"
#endif

extern "C" void causal_call_on_stack(void* argument, void (*function)(void*), void* stack_top);

namespace causal::runtime {

using protocol::kMicrosecond;
using protocol::kMillisecond;
using protocol::kNever;
using protocol::kRelaxed;
using protocol::kSecond;
using protocol::Nanos;

/// A failure is the negated error number.
template <class A = long, class B = long, class C = long, class D = long, class E = long, class F = long>
long kernel(long number, A a = 0, B b = 0, C c = 0, D d = 0, E e = 0, F f = 0) {
  return processor::system_call(number, (long)a, (long)b, (long)c, (long)d, (long)e, (long)f);
}

/// Saturates: programs ask to sleep until the end of time.
constexpr Nanos to_nanos(const timespec& time) {
  constexpr Nanos kFarSeconds = kNever / kSecond / 2;
  return std::clamp<Nanos>(time.tv_sec, -kFarSeconds, kFarSeconds) * kSecond + time.tv_nsec % kSecond;
}

constexpr bool is_valid(const timespec& time) {
  return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < kSecond;
}

constexpr timespec to_timespec(Nanos time) { return {time / kSecond, time % kSecond}; }

/// libc's own, which goes through the vDSO.
extern int (*libc_clock_gettime)(clockid_t, timespec*);

inline Nanos read_clock(clockid_t clock) {
  timespec time{};
  libc_clock_gettime(clock, &time);
  return to_nanos(time);
}

inline Nanos now() { return read_clock(CLOCK_MONOTONIC); }

inline Nanos read_cpu_clock(clockid_t clock = CLOCK_THREAD_CPUTIME_ID) {
  timespec time{};
  kernel(SYS_clock_gettime, clock, &time);
  return to_nanos(time);
}

/// May end early, for a signal.
inline void sleep_for(Nanos time) {
  const timespec duration = to_timespec(time);
  kernel(SYS_nanosleep, &duration);
}

/// The kernel copies the new mask in before it looks at `how`, and does nothing when that is invalid.
inline bool is_readable(std::uint64_t address) {
  constexpr int kInvalidHow = -1;
  return address != 0 && kernel(SYS_rt_sigprocmask, kInvalidHow, address, nullptr, sizeof(std::uint64_t)) == -EINVAL;
}

/// Null on failure.
inline std::byte* map_memory(std::uintptr_t hint, std::size_t size, int protection, int flags, int descriptor = -1) {
  const long address = kernel(SYS_mmap, hint, size, protection, flags, descriptor, 0);
  return address < 0 ? nullptr : reinterpret_cast<std::byte*>(address);
}

}  // namespace causal::runtime
