// `syscall`, through which libraries reach futexes, asynchronous input, and calls that libc was late to offer.
#include <linux/futex.h>

#include <optional>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/channels.h"
#include "libcausal/runtime/wakes/traced_calls.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

/// How a call that may wake or block is timed. Nothing for the others.
[[gnu::always_inline]] inline std::optional<Call> description_of(long number, long first) {
  switch (number) {
    case SYS_futex:
      return Call{.object = reinterpret_cast<void*>(first)};
    case SYS_io_uring_enter:
      return Call{.kind = WaitKind::kOther, .object = kAnyRing, .wakes = true};
    case SYS_io_getevents:
    case SYS_io_pgetevents:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev:
      return Call{.kind = WaitKind::kDisk};
    case SYS_read:
    case SYS_readv:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
      return Call{
          .kind = WaitKind::kOther, .wakes = true, .descriptor = static_cast<int>(first), .medium = Medium::kInput};
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
      return Call{
          .kind = WaitKind::kOther, .wakes = true, .descriptor = static_cast<int>(first), .medium = Medium::kOutput};
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
      return Call{.kind = WaitKind::kSleep};
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
      return Call{.kind = WaitKind::kOther};
    default:
      return std::nullopt;
  }
}

long other_call(long number, long a, long b, long c, long d, long e, long f);

}  // namespace

/// Declared with every argument, which is how `syscall` itself takes them. Other calls go on by a jump, so that those
/// that return twice find the stack as their caller left it.
WRAPPER(long, syscall, (long number, long a, long b, long c, long d, long e, long f)) {
  const auto real = reinterpret_cast<decltype(&other_call)>(real_syscall.address.load(kRelaxed));
  // Code that resets every signal would let the next tick kill it, so it is told only what is there.
  if (number == SYS_rt_sigaction && static_cast<int>(a) == protocol::kTickSignal && owns_tick_signal()) b = 0;
  if (number == SYS_close) {
    trace_closing(static_cast<int>(a));
    forget_descriptor(static_cast<int>(a));
  }
  return (real != nullptr && !description_of(number, a) ? real : other_call)(number, a, b, c, d, e, f);
}

namespace {

[[gnu::always_inline]] inline long futex_call(Call call, long operation, long value, long timeout, long other,
                                              long mask) {
  const auto futex = [=](const timespec* time) {
    return real_syscall(long{SYS_futex}, reinterpret_cast<long>(call.object), operation, value,
                        reinterpret_cast<long>(time), other, mask);
  };
  const auto* const time = reinterpret_cast<const timespec*>(timeout);
  const long command = operation & FUTEX_CMD_MASK;
  if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) {
    call.kind = WaitKind::kCondition;
    const clockid_t clock = (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    // Callers have looked at the word, and expect to sleep.
    const auto sleep = [&](const timespec* until) { return before_sleep(), futex(until); };
    return around_timed(call, {time, command == FUTEX_WAIT_BITSET, clock}, sleep, failed_with_etimedout);
  }
  call.kind = command == FUTEX_LOCK_PI ? WaitKind::kLock : WaitKind::kNone;
  call.wakes = command != FUTEX_LOCK_PI;
  return around(call, [&] { return futex(time); });
}

/// One that is timed, or that comes before the runtime has started.
[[gnu::noinline]] long other_call(long number, long a, long b, long c, long d, long e, long f) {
  const auto pass_on = [=] { return real_syscall(number, a, b, c, d, e, f); };
  const std::optional<Call> description = description_of(number, a);
  if (!description) return pass_on();
  const Call call = located(*description, real_syscall.address, __builtin_return_address(0), __builtin_dwarf_cfa());
  if (number == SYS_futex) return futex_call(call, b, c, d, e, f);
  if (call.kind != WaitKind::kSleep) return around(call, pass_on);
  const bool has_clock = number == SYS_clock_nanosleep;
  const Timeout timeout{reinterpret_cast<const timespec*>(has_clock ? c : a), has_clock && (b & TIMER_ABSTIME) != 0,
                        has_clock ? static_cast<clockid_t>(a) : CLOCK_MONOTONIC};
  const auto sleep = [=](const timespec* time) {
    const auto when = reinterpret_cast<long>(time);
    return real_syscall(number, has_clock ? a : when, b, has_clock ? when : c, d, e, f);
  };
  return around_timed(call, timeout, sleep, is_zero);
}

}  // namespace
}  // namespace causal::runtime
