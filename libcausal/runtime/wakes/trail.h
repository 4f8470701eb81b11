// Keeps the critical path whole where wakes come too fast to be reported. Pure.
//
// A wake that is left out leaves a trail, which passes from waker to woken as the path itself does. The next wake that
// is reported carries it. A trail knows where it began, and what the path was doing at one random moment since.
#pragma once

#include "libcausal/protocol/wake_board.h"

namespace causal::runtime {

struct EndedWait {
  protocol::WakeNews news;  ///< Its trail is the waker's if the path goes there, and else the thread's own.
  protocol::Nanos ended;
  protocol::WaitKind kind;
};

constexpr bool leads_to_waker(protocol::Release release) {
  return release == protocol::Release::kWaker || release == protocol::Release::kCreator;
}

/// No wait, and no trail, that is as long as `longest` may go unreported.
constexpr bool must_report(const EndedWait& wait, protocol::Nanos longest) {
  const protocol::Trail& trail = wait.news.trail;
  return wait.ended - wait.news.began >= longest || (trail.tid != 0 && wait.ended - trail.from >= longest);
}

/// The trail behind thread `tid` if its wait is not reported.
constexpr protocol::Trail trail_behind(const EndedWait& wait, int tid, std::uint64_t random) {
  using Doing = protocol::Trail::Doing;
  const protocol::WakeNews& news = wait.news;
  const bool follows = leads_to_waker(news.release);
  const int source = follows ? news.waker : tid;
  const protocol::Nanos ran_until = follows ? news.released : news.began;
  protocol::Trail trail = news.trail;
  if (trail.tid == 0) trail = {.from = ran_until, .to = ran_until, .tid = source};

  // A moment within the old part stands for the one that was drawn from it.
  const std::uint64_t length = wait.ended > trail.from ? wait.ended - trail.from : 1;
  const protocol::Nanos moment = trail.from + static_cast<protocol::Nanos>(random % length);
  if (moment >= trail.to) {
    const Doing waiting = news.release == protocol::Release::kUnknown ? Doing::kWaitingForUnknown : Doing::kWaiting;
    trail.witnessed_at = moment;
    trail.witness = moment < ran_until ? source : tid;
    trail.doing = moment < ran_until ? Doing::kRunning : follows ? Doing::kQueued : waiting;
    trail.kind = wait.kind;
  }
  trail.to = wait.ended;
  return trail;
}

}  // namespace causal::runtime
