#include "libcausal/runtime/wakes/reports.h"

#include <algorithm>

namespace causal::runtime {
namespace {

/// In the long run, a whole program reports one wake in this time. That takes as much room as two busy threads do.
constexpr Nanos kTimePerReport = 500 * kMicrosecond;
/// How much of that allowance it may use in advance.
constexpr Nanos kAdvance = 2 * kSecond;

constexpr std::uint32_t kNewsWords = sizeof(protocol::WakeNews) / sizeof(std::uint64_t);

/// It grows with every report that the allowance does not cover, until reports are rare enough.
Nanos longest_unreported(Nanos time) {
  return process.shared->wake_board.booked_until.load(kRelaxed) - time - kAdvance;
}

void book_report(Nanos time) {
  std::atomic<Nanos>& booked = process.shared->wake_board.booked_until;
  booked.store(std::max(booked.load(kRelaxed), time) + kTimePerReport, kRelaxed);
}

protocol::RecordHeader header_for(const Thread& thread, const EndedWait& wait) {
  return {.kind = protocol::RecordKind::kWake,
          .detail = static_cast<std::uint8_t>(wait.kind),
          .tid = thread.tid,
          .time = wait.ended};
}

void report_with_stack(Thread& thread, const EndedWait& wait, const Call& call) {
  CapturedStack& stack = thread.captured;
  capture_wrapper_stack(call.callee, thread.stack, stack);
  const std::uint32_t depth = std::min(stack.depth, protocol::kMaxFrames - kNewsWords);
  __builtin_memcpy(stack.frames + depth, &wait.news, sizeof wait.news);
  protocol::RecordHeader header = header_for(thread, wait);
  if (stack.truncated || depth < stack.depth) header.flags = protocol::kTruncatedStack;
  send(header, {stack.frames, depth + kNewsWords});
  thread.wakes.trail = {};
}

/// Reports the thread's last wake after all, when it is too late for its stack.
void end_trail(Thread& thread, Nanos time) {
  book_report(time);
  report_wake(thread, thread.wakes.last_wait);
}

}  // namespace

protocol::Stamp make_stamp(Thread& thread, Nanos time, protocol::Stamp::Kind kind) {
  // Or else every thread that this one wakes would have an old trail to report.
  const protocol::Trail& trail = thread.wakes.trail;
  if (trail.tid != 0 && time - trail.from >= longest_unreported(time)) end_trail(thread, time);
  return {thread.tid, kind, time, trail};
}

void note_wake(Thread& thread, const EndedWait& wait, const Call* call) {
  thread.wakes.last_wait = wait;
  if (!must_report(wait, longest_unreported(wait.ended))) {
    thread.wakes.trail = trail_behind(wait, thread.tid, thread.next_random());
    return;
  }
  book_report(wait.ended);
  if (call == nullptr || !thread.try_occupy()) return report_wake(thread, wait);
  report_with_stack(thread, wait, *call);
  thread.vacate();
}

void report_wake(Thread& thread, const EndedWait& wait) {
  send_struct(header_for(thread, wait), wait.news);
  thread.wakes.trail = {};
}

void note_request_end(Thread& thread, Nanos began, Nanos ended) {
  if (thread.wakes.trail.tid != 0 && ended - began >= longest_unreported(ended)) end_trail(thread, ended);
}

}  // namespace causal::runtime
