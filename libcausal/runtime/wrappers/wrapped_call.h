// The two shapes of a wrapper: a call that may wake or block, and a wait with a timeout.
#pragma once

#include <cerrno>
#include <type_traits>

#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/thread.h"
#include "libcausal/runtime/wrappers/wrapper.h"

/// Describes the call that the enclosing wrapper is making: CALL(read, .kind = ...).
#define CALL(name, ...) \
  ::causal::runtime::located({__VA_ARGS__}, real_##name.address, __builtin_return_address(0), __builtin_dwarf_cfa())

/// A `WRAPPER` for a call that servers make all the time, and whose body does nothing but time it. Calls that are not
/// timed go on by a jump: after a context switch, even one more return is dear.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of declarations.
#define FREQUENT_WRAPPER(Result, name, parameters, arguments)                                        \
  [[gnu::noinline]] static Result timed_##name parameters;                                           \
  WRAPPER(Result, name, parameters) {                                                                \
    if (stays_idle() || passes_untimed(site_of(__builtin_return_address(0), __builtin_dwarf_cfa()))) \
      return real_##name arguments;                                                                  \
    return timed_##name arguments;                                                                   \
  }                                                                                                  \
  Result timed_##name parameters
// NOLINTEND(bugprone-macro-parentheses)

namespace causal::runtime {

using protocol::WaitKind;

[[gnu::always_inline]] inline std::uint64_t site_of(const void* return_address, const void* sp) {
  const Thread* const thread = locals.thread;
  // The depth tells apart the callers of a shared helper.
  const std::uintptr_t depth = thread == nullptr ? 0 : thread->stack.end - reinterpret_cast<std::uintptr_t>(sp);
  return reinterpret_cast<std::uintptr_t>(return_address) ^ (depth << 40);
}

[[gnu::always_inline]] inline Call located(Call call, const std::atomic<void*>& callee, const void* return_address,
                                           const void* sp) {
  call.callee = callee.load(kRelaxed);
  call.site = site_of(return_address, sp);
  call.sp = reinterpret_cast<std::uintptr_t>(sp);
  return call;
}

/// See `ThreadClock::skips_call`.
bool passes_untimed(std::uint64_t site);
/// Null if the call is none of our business.
Thread* enter(const Call& call);
void leave(Thread& thread, const Call& call, bool has_moved_data = false);

/// For a call that has been entered, and is now sure to sleep.
void before_sleep();

/// Ends a segment without a call that could block.
void pass_site(std::uint64_t site, const void* object = nullptr);

/// Whether to spend time on a call that is mostly cheap, and that a program may make millions of times a second.
[[gnu::always_inline]] inline bool takes_cheap_call() {
  if (__builtin_expect(locals.cheap_calls_left <= 0, 1)) return false;
  --locals.cheap_calls_left;
  return true;
}

/// Ends a segment at the enclosing wrapper's caller, if this cheap call is one that is timed.
[[gnu::always_inline]] inline bool pass_cheap_site(const void* object = nullptr) {
  if (!takes_cheap_call()) return false;
  pass_site(site_of(__builtin_return_address(0), __builtin_dwarf_cfa()), object);
  return true;
}

inline constexpr auto kLeave = [](Thread& thread, const Call& call, auto /*result*/) { leave(thread, call); };

template <class Result>
[[gnu::always_inline]] inline Outcome outcome_of(Result result) {
  if constexpr (std::is_signed_v<Result>) {
    if (result == -1 && errno == EINTR) return Outcome::kInterrupted;
  }
  return Outcome::kPlain;
}

template <class Function, class Finish = decltype(kLeave)>
[[gnu::always_inline]] inline auto around(const Call& call, Function function, Finish finish = {}) {
  Thread* const thread = enter(call);
  processor::save_frame_registers();
  const auto result = function();
  if (thread == nullptr) return result;
  call.outcome = outcome_of(result);
  finish(*thread, call, result);
  return result;
}

/// When a wait ends if nobody wakes it.
struct Timeout {
  const timespec* time = nullptr;  ///< Null for never.
  bool is_absolute = false;
  clockid_t clock = CLOCK_MONOTONIC;
};

/// Follows one timed wait, and says how long to go on once it has expired.
class TimedWait {
 public:
  TimedWait(Call& call, const Timeout& timeout);

  /// What to pass for the first wait: the program's own value, unless the clock is virtual.
  [[nodiscard]] const timespec* first() const { return is_translated_ ? &next_ : timeout_.time; }
  /// What to pass for one more wait, in the same form; null when the wait is over.
  const timespec* again(Thread* thread);

 private:
  Timeout timeout_;
  Nanos duration_ = -1;
  Nanos virtual_deadline_ = 0;  ///< Of a relative timeout under the virtual clock.
  bool is_translated_ = false;
  timespec next_{};
};

/// `wait(time)` makes the call, and `expired(result)` says whether it timed out.
template <class Wait, class Expired, class Finish = decltype(kLeave)>
[[gnu::always_inline]] inline auto around_timed(Call call, const Timeout& timeout, Wait wait, Expired expired,
                                                Finish finish = {}) {
  TimedWait timed(call, timeout);
  const int error = errno;
  Thread* const thread = enter(call);
  processor::save_frame_registers();
  auto result = wait(timed.first());
  for (const timespec* more = nullptr; expired(result) && (more = timed.again(thread)) != nullptr;) {
    errno = error;
    result = wait(more);
  }
  if (thread == nullptr) return result;
  call.outcome = expired(result) ? Outcome::kExpired : outcome_of(result);
  finish(*thread, call, result);
  return result;
}

inline bool is_etimedout(int result) { return result == ETIMEDOUT; }
inline bool failed_with_etimedout(long result) { return result == -1 && errno == ETIMEDOUT; }
inline bool is_zero(int result) { return result == 0; }

}  // namespace causal::runtime
