// Waits for any of several descriptors.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/stretching/loop_timers.h"
#include "libcausal/runtime/stretching/wakes.h"
#include "libcausal/runtime/wakes/stamps.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

#define POLLING_CALL(name) CALL(name, .kind = WaitKind::kOther, .object = kAnyDescriptor)

namespace causal::runtime {
namespace {

struct Ready {
  int descriptor = -1;
  bool has_only_room = false;
};

/// How a poll ends. The first descriptor that is ready, which `find()` gives, tells what kind of wait it was.
template <class Find>
auto with_ready(Find find) {
  return [find](Thread& thread, Call call, int count) {
    if (count > 0 && (is_experimenting() || call.began != 0)) {
      const Ready ready = find();
      call.descriptor = ready.descriptor;
      call.medium = ready.has_only_room ? Medium::kOutput : Medium::kInput;
    }
    leave(thread, call);
  };
}

auto ready_among(const pollfd* set, nfds_t count) {
  return with_ready([=] {
    const pollfd* const ready = std::find_if(set, set + count, [](const pollfd& entry) { return entry.revents != 0; });
    return ready == set + count ? Ready{} : Ready{ready->fd, ready->revents == POLLOUT};
  });
}

auto ready_among(int epoll, const epoll_event* events) {
  return with_ready([=] { return Ready{watched_descriptor(epoll, events->data.u64), events->events == EPOLLOUT}; });
}

auto ready_among(int count, const fd_set* reads, const fd_set* writes) {
  return with_ready([=] {
    for (int descriptor = 0; descriptor < std::min(count, FD_SETSIZE); ++descriptor) {
      for (const fd_set* const set : {reads, writes}) {
        if (set != nullptr && FD_ISSET(descriptor, set)) return Ready{descriptor, set != reads};
      }
    }
    return Ready{};
  });
}

/// For calls whose timeout is in milliseconds. `finer(time)` makes the same wait with a `timespec`.
template <class Wait, class Finer, class Finish>
[[gnu::always_inline]] inline int around_milliseconds(const Call& call, int milliseconds, Wait wait, Finer finer,
                                                      Finish finish) {
  const int shortened = interpreter() == nullptr ? milliseconds : virtual_poll_timeout(milliseconds);
  const timespec duration = to_timespec(shortened * kMillisecond);
  return around_timed(
      call, {milliseconds < 0 ? nullptr : &duration},
      [&](const timespec* time) {
        return time == nullptr || (time == &duration && shortened == milliseconds) ? wait() : finer(time);
      },
      is_zero, finish);
}

/// The program's descriptor sets are empty by now, so only a sleep can stretch the wait.
int sleep_on(const timespec* time, const sigset_t* mask);

}  // namespace

WRAPPER(int, ppoll, (pollfd * set, nfds_t count, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(ppoll), {timeout}, [=](const timespec* time) { return real_ppoll(set, count, time, mask); }, is_zero,
      ready_among(set, count));
}

WRAPPER(int, __ppoll_chk,
        (pollfd * set, nfds_t count, const timespec* timeout, const sigset_t* mask, std::size_t room)) {
  return around_timed(
      POLLING_CALL(__ppoll_chk), {timeout},
      [=](const timespec* time) { return real___ppoll_chk(set, count, time, mask, room); }, is_zero,
      ready_among(set, count));
}

FREQUENT_WRAPPER(int, poll, (pollfd * set, nfds_t count, int timeout), (set, count, timeout)) {
  return around_milliseconds(
      POLLING_CALL(poll), timeout, [=] { return real_poll(set, count, timeout); },
      [=](const timespec* time) { return real_ppoll(set, count, time, nullptr); }, ready_among(set, count));
}

WRAPPER(int, __poll_chk, (pollfd * set, nfds_t count, int timeout, std::size_t room)) {
  return around_milliseconds(
      POLLING_CALL(__poll_chk), timeout, [=] { return real___poll_chk(set, count, timeout, room); },
      [=](const timespec* time) { return real_ppoll(set, count, time, nullptr); }, ready_among(set, count));
}

namespace {

int sleep_on(const timespec* time, const sigset_t* mask) { return real_ppoll(nullptr, nfds_t{0}, time, mask); }

void before_epoll(int epoll, int timeout) {
  if (timeout == 0 || locals.thread == nullptr || !locals.thread->stretching.clock.experiment().pace.dilates()) return;
  pollfd ready{.fd = epoll, .events = POLLIN};
  const timespec no_wait{};
  if (kernel(SYS_ppoll, &ready, 1, &no_wait) == 0) before_sleep();
}

/// `epoll_pwait2` is too new to rely on, but an epoll descriptor can itself be polled.
int epoll_finely(int epoll, epoll_event* events, int room, const timespec* time, const sigset_t* mask) {
  pollfd ready{.fd = epoll, .events = POLLIN};
  const int result = real_ppoll(&ready, nfds_t{1}, time, mask);
  return result <= 0 ? result : static_cast<int>(std::max(0L, kernel(SYS_epoll_pwait, epoll, events, room, 0)));
}

}  // namespace

WRAPPER(int, epoll_ctl, (int epoll, int operation, int descriptor, epoll_event* event)) {
  pass_cheap_site();
  const int result = real_epoll_ctl(epoll, operation, descriptor, event);
  if (result == 0 && operation != EPOLL_CTL_DEL && (is_experimenting() || traced_thread() != nullptr))
    note_watched(epoll, event->data.u64, descriptor);
  return result;
}

FREQUENT_WRAPPER(int, epoll_wait, (int epoll, epoll_event* events, int room, int timeout),
                 (epoll, events, room, timeout)) {
  return around_milliseconds(
      POLLING_CALL(epoll_wait), timeout,
      [=] { return before_epoll(epoll, timeout), real_epoll_wait(epoll, events, room, timeout); },
      [=](const timespec* time) { return epoll_finely(epoll, events, room, time, nullptr); },
      ready_among(epoll, events));
}

FREQUENT_WRAPPER(int, epoll_pwait, (int epoll, epoll_event* events, int room, int timeout, const sigset_t* mask),
                 (epoll, events, room, timeout, mask)) {
  return around_milliseconds(
      POLLING_CALL(epoll_pwait), timeout,
      [=] { return before_epoll(epoll, timeout), real_epoll_pwait(epoll, events, room, timeout, mask); },
      [=](const timespec* time) { return epoll_finely(epoll, events, room, time, mask); }, ready_among(epoll, events));
}

WRAPPER(int, epoll_pwait2, (int epoll, epoll_event* events, int room, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(epoll_pwait2), {timeout},
      [=](const timespec* time) { return real_epoll_pwait2(epoll, events, room, time, mask); }, is_zero,
      ready_among(epoll, events));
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
      is_zero, ready_among(count, reads, writes));
}

ALIAS(__poll, poll)
ALIAS(__select, select)

WRAPPER(int, pselect,
        (int count, fd_set* reads, fd_set* writes, fd_set* errors, const timespec* timeout, const sigset_t* mask)) {
  return around_timed(
      POLLING_CALL(pselect), {timeout},
      [=](const timespec* time) {
        return time == timeout ? real_pselect(count, reads, writes, errors, timeout, mask) : sleep_on(time, mask);
      },
      is_zero, ready_among(count, reads, writes));
}

}  // namespace causal::runtime
