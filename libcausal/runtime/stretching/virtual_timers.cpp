#include "libcausal/runtime/stretching/virtual_timers.h"

#include <poll.h>

#include <cerrno>
#include <csignal>
#include <iterator>

#include "libcausal/runtime/stretching/virtual_clock.h"

namespace causal::runtime {
namespace {

struct Schedule {
  Nanos due;  ///< 0 when disarmed.
  Nanos interval;
};

struct Followed {
  Timer timer;
  clockid_t clock;
  int signal;
  Schedule wanted;  ///< In virtual time.
  Schedule given;   ///< To the kernel, in real time.
  double dilation;  ///< That `given` was made for.
};

Followed timers[256];
std::atomic<bool> is_locked{false};
std::atomic<double> adjusted_for{1};

/// A handler of the program's may set a timer, so none runs meanwhile. Ours do not wait for the lock.
template <class Work>
void with_timers(bool waits, Work work) {
  const std::uint64_t blocked = ~(1ULL << (SIGSYS - 1));
  std::uint64_t mask = 0;
  kernel(SYS_rt_sigprocmask, SIG_BLOCK, &blocked, &mask, sizeof mask);
  bool has_lock = !is_locked.exchange(true, std::memory_order_acquire);
  for (; !has_lock && waits; has_lock = !is_locked.exchange(true, std::memory_order_acquire)) sleep_for(kMicrosecond);
  if (has_lock) work(), is_locked.store(false, std::memory_order_release);
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
}

Followed* find(Timer timer) {
  Followed* const found = std::ranges::find_if(timers, [&](const Followed& entry) {
    return entry.timer.exchange == timer.exchange && entry.timer.id == timer.id;
  });
  return found == std::end(timers) ? nullptr : found;
}

/// Moves both schedules past the expiries that have come.
void pass_expiries(Followed& entry, Nanos time) {
  if (entry.given.due == 0 || entry.given.due > time) return;
  const Nanos count = entry.given.interval == 0 ? 0 : 1 + (time - entry.given.due) / entry.given.interval;
  for (Schedule* const schedule : {&entry.wanted, &entry.given})
    schedule->due = count == 0 ? 0 : schedule->due + count * schedule->interval;
}

/// A process may sleep through the end of the window, so only the first second of a time is dilated.
Nanos dilated(Nanos time, double dilation) { return time + protocol::times(std::min(time, kSecond), dilation - 1); }

int give(Followed& entry, Schedule wanted) {
  const double factor = dilation();
  const Nanos left =
      wanted.due == 0 ? 0 : dilated(std::max<Nanos>(1, wanted.due - read_virtual_clock(CLOCK_MONOTONIC)), factor);
  const itimerspec setting{to_timespec(dilated(wanted.interval, factor)), to_timespec(left)};
  const Nanos time = now();
  const int result = entry.timer.exchange(entry.timer.id, &setting, nullptr);
  if (result != 0) return result;
  entry.wanted = wanted;
  entry.given = {left == 0 ? 0 : time + left, to_nanos(setting.it_interval)};
  entry.dilation = factor;
  adjusted_for.store(0, kRelaxed);
  return 0;
}

bool has_untaken_expiry(const Followed& entry) {
  if (entry.signal == 0) {
    pollfd ready{.fd = static_cast<int>(entry.timer.id), .events = POLLIN};
    const timespec no_wait{};
    return kernel(SYS_ppoll, &ready, 1, &no_wait) > 0;
  }
  std::uint64_t pending = 0;
  kernel(SYS_rt_sigpending, &pending, sizeof pending);
  return ((pending >> ((entry.signal - 1) % 64)) & 1) != 0;
}

/// False if it must be tried again.
bool adjust(Followed& entry, double dilation) {
  // An expiry while the timer is being set would come twice.
  constexpr Nanos kTimeToSet = 50 * kMicrosecond;
  if (entry.given.due == 0 || entry.dilation == dilation) return true;
  itimerspec present{};
  if (entry.timer.exchange(entry.timer.id, nullptr, &present) != 0) return entry = {}, true;  // It has been closed.
  if (has_untaken_expiry(entry)) return false;
  pass_expiries(entry, now());
  if (entry.given.due != 0 && entry.given.due - now() < kTimeToSet) return false;
  if (entry.given.due != 0) give(entry, entry.wanted);
  return true;
}

int exchange(Followed& entry, bool is_absolute, const itimerspec* setting, itimerspec* previous) {
  itimerspec before{};
  if (const int failure = entry.timer.exchange(entry.timer.id, nullptr, &before)) return failure;
  pass_expiries(entry, now());
  const Nanos time = read_virtual_clock(CLOCK_MONOTONIC);
  before = {to_timespec(entry.wanted.interval),
            to_timespec(entry.wanted.due == 0 ? 0 : std::max<Nanos>(1, entry.wanted.due - time))};
  if (setting != nullptr) {
    if (!is_valid(setting->it_value) || !is_valid(setting->it_interval)) return errno = EINVAL, -1;
    const Nanos value = to_nanos(setting->it_value);
    const Nanos origin = !is_absolute ? time : is_virtual(entry.clock) ? 0 : time - read_clock(entry.clock);
    const Nanos due = value == 0 ? 0 : std::max<Nanos>(1, origin + value);
    if (const int failure = give(entry, {due, to_nanos(setting->it_interval)})) return failure;
  }
  if (previous != nullptr) *previous = before;
  return 0;
}

}  // namespace

void follow_timer(Timer timer, clockid_t clock, int signal) {
  const bool is_real_time = clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME || clock == CLOCK_BOOTTIME;
  if (!process.settings.virtual_clock) return;
  with_timers(true, [&] {
    Followed* entry = find(timer);
    if (entry == nullptr) entry = find({});
    if (entry != nullptr) *entry = is_real_time ? Followed{timer, clock, signal} : Followed{};
  });
}

void forget_timer(Timer timer) {
  if (!process.settings.virtual_clock) return;
  with_timers(true, [&] {
    if (Followed* const entry = find(timer)) *entry = {};
  });
}

void forget_all_timers() {
  if (!process.settings.virtual_clock) return;
  for (Followed& entry : timers) entry = {};
  is_locked.store(false);
}

bool exchange_virtually(Timer timer, bool is_absolute, const itimerspec* setting, itimerspec* previous, int& result) {
  if (!process.settings.virtual_clock) return false;
  Followed* entry = nullptr;
  with_timers(true, [&] {
    entry = find(timer);
    if (entry != nullptr) result = exchange(*entry, is_absolute, setting, previous);
  });
  return entry != nullptr;
}

void adjust_timers() {
  const double factor = dilation();
  if (adjusted_for.load(kRelaxed) == factor) return;
  const int error = errno;
  with_timers(false, [&] {
    bool are_adjusted = true;
    for (Followed& entry : timers) are_adjusted &= adjust(entry, factor);
    if (are_adjusted) adjusted_for.store(factor, kRelaxed);
  });
  errno = error;
}

}  // namespace causal::runtime
