// Waits for any of several descriptors.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "libcausal/runtime/wakes.h"
#include "libcausal/runtime/wrapped_call.h"

#define POLLING_CALL(name) CALL(name, .kind = WaitKind::kOther, .object = kAnyDescriptor)

namespace causal::runtime {
namespace {

/// For calls whose timeout is in milliseconds. `finer(time)` makes the same wait with a `timespec`.
template <class Wait, class Finer>
[[gnu::always_inline]] inline int around_milliseconds(const Call& call, int milliseconds, Wait wait, Finer finer) {
  const timespec duration = to_timespec(milliseconds * kMillisecond);
  return around_timed(
      call, {milliseconds < 0 ? nullptr : &duration},
      [&](const timespec* time) { return time == nullptr || time == &duration ? wait() : finer(time); }, is_zero);
}

/// The program's descriptor sets are empty by now, so only a sleep can stretch the wait.
int sleep_on(const timespec* time, const sigset_t* mask);

}  // namespace

WRAPPER(int, ppoll, (pollfd * set, nfds_t count, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(ppoll), {timeout}, [=](const timespec* time) { return real_ppoll(set, count, time, mask); },
      is_zero);
}

WRAPPER(int, poll, (pollfd * set, nfds_t count, int timeout)) {
  return around_milliseconds(
      POLLING_CALL(poll), timeout, [=] { return real_poll(set, count, timeout); },
      [=](const timespec* time) { return real_ppoll(set, count, time, nullptr); });
}

WRAPPER(int, __poll_chk, (pollfd * set, nfds_t count, int timeout, std::size_t room)) {
  return around_milliseconds(
      POLLING_CALL(__poll_chk), timeout, [=] { return real___poll_chk(set, count, timeout, room); },
      [=](const timespec* time) { return real_ppoll(set, count, time, nullptr); });
}

namespace {

int sleep_on(const timespec* time, const sigset_t* mask) { return real_ppoll(nullptr, nfds_t{0}, time, mask); }

/// `epoll_pwait2` is too new to rely on, but an epoll descriptor can itself be polled.
int epoll_finely(int epoll, epoll_event* events, int room, const timespec* time, const sigset_t* mask) {
  pollfd ready{.fd = epoll, .events = POLLIN};
  const int result = real_ppoll(&ready, nfds_t{1}, time, mask);
  return result <= 0 ? result : static_cast<int>(std::max(0L, kernel(SYS_epoll_pwait, epoll, events, room, 0)));
}

}  // namespace

WRAPPER(int, epoll_wait, (int epoll, epoll_event* events, int room, int timeout)) {
  return around_milliseconds(
      POLLING_CALL(epoll_wait), timeout, [=] { return real_epoll_wait(epoll, events, room, timeout); },
      [=](const timespec* time) { return epoll_finely(epoll, events, room, time, nullptr); });
}

WRAPPER(int, epoll_pwait, (int epoll, epoll_event* events, int room, int timeout, const sigset_t* mask)) {
  return around_milliseconds(
      POLLING_CALL(epoll_pwait), timeout, [=] { return real_epoll_pwait(epoll, events, room, timeout, mask); },
      [=](const timespec* time) { return epoll_finely(epoll, events, room, time, mask); });
}

WRAPPER(int, epoll_pwait2, (int epoll, epoll_event* events, int room, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(epoll_pwait2), {timeout},
      [=](const timespec* time) { return real_epoll_pwait2(epoll, events, room, time, mask); }, is_zero);
}

WRAPPER(int, select, (int count, fd_set* reads, fd_set* writes, fd_set* errors, timeval* timeout)) {
  const timespec duration =
      timeout == nullptr ? timespec{} : timespec{timeout->tv_sec, timeout->tv_usec * kMicrosecond};
  return around_timed(
      POLLING_CALL(select), {timeout == nullptr ? nullptr : &duration},
      [&](const timespec* time) {
        return time == nullptr || time == &duration ? real_select(count, reads, writes, errors, timeout)
                                                    : sleep_on(time, nullptr);
      },
      is_zero);
}

WRAPPER(int, pselect,
        (int count, fd_set* reads, fd_set* writes, fd_set* errors, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(pselect), {timeout},
      [=](const timespec* time) {
        return time == timeout ? real_pselect(count, reads, writes, errors, timeout, mask) : sleep_on(time, mask);
      },
      is_zero);
}

}  // namespace causal::runtime
