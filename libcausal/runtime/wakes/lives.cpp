#include "libcausal/runtime/wakes/lives.h"

#include <pthread.h>

#include "libcausal/runtime/wakes/channels.h"
#include "libcausal/runtime/wakes/reports.h"
#include "libcausal/runtime/wakes/stamps.h"

namespace causal::runtime {
namespace {

using protocol::Release;
using protocol::Stamp;

/// Asked for at the start, since a seccomp filter may forbid that later.
int parent;

EndedWait birth(const Stamp& creator, Nanos ended) {
  return {
      {creator.time, creator.time, creator.trail, creator.tid, Release::kCreator}, ended, protocol::WaitKind::kNone};
}

void report_birth(Thread& thread, const Stamp& creator) { report_wake(thread, birth(creator, now())); }

}  // namespace

Stamp stamp_of_creator() {
  Thread* const thread = traced_thread();
  return thread == nullptr ? Stamp{} : make_stamp(*thread, now());
}

void trace_thread_start(const Stamp& creator) {
  if (Thread* const thread = traced_thread(); thread != nullptr && creator.tid != 0)
    note_wake(*thread, birth(creator, now()), nullptr);
}

void trace_fork(const Stamp& creator) {
  Thread* const thread = traced_thread();
  if (thread == nullptr || creator.tid == 0) return;
  parent = static_cast<int>(kernel(SYS_getppid));
  report_birth(*thread, creator);
}

void trace_exec() {
  if (const Stamp creator = stamp_of_creator(); creator.tid != 0)
    leave_stamp(Subject::kStart, kernel(SYS_getpid), creator);
}

Stamp trace_spawning() {
  const Stamp creator = stamp_of_creator();
  if (creator.tid != 0) leave_stamp(Subject::kNextChild, process.pid, creator);
  return creator;
}

void trace_spawned(int child, const Stamp& creator) {
  if (creator.tid == 0) return;
  leave_stamp(Subject::kStart, child, creator);
  locals.thread->wakes.has_slept_uncounted = true;
}

void trace_program_start() {
  // An older stamp was left for an earlier process of the same id.
  constexpr Nanos kLongestStart = 5 * kSecond;
  Thread* const thread = traced_thread();
  if (thread == nullptr) return;
  parent = static_cast<int>(kernel(SYS_getppid));
  // In this order: a parent leaves the stamp by id before it starts another child.
  const std::optional<Stamp> of_parent = find_stamp(Subject::kNextChild, parent);
  const std::optional<Stamp> own = find_stamp(Subject::kStart, process.pid);
  const Nanos time = now();
  const auto is_recent = [=](const std::optional<Stamp>& stamp) { return stamp && time - stamp->time < kLongestStart; };
  report_birth(*thread, is_recent(own) ? *own : is_recent(of_parent) ? *of_parent : Stamp{.time = time});
}

void trace_thread_end() {
  if (Thread* const thread = traced_thread()) {
    leave_stamp(Subject::kThreadEnd, private_id(reinterpret_cast<const void*>(pthread_self())),
                make_stamp(*thread, now(), Stamp::Kind::kThreadEnd));
  }
}

void trace_process_end() {
  Thread* const thread = traced_thread();
  if (thread == nullptr) return;
  const Nanos time = now();
  report_wake(*thread, {{time, time, thread->wakes.trail, 0, Release::kExit}, time, protocol::WaitKind::kNone});
  const Stamp end = make_stamp(*thread, time, Stamp::Kind::kProcessEnd);
  leave_stamp(Subject::kExit, process.pid, end);
  leave_stamp(Subject::kSignal, parent, end);
  for_each_early_channel(
      [](const Channel& channel, const Stamp& stamp) {
        if (channel.ended_by_closing() != 0) leave_stamp(Subject::kHangUp, channel.out, stamp);
      },
      end);
}

}  // namespace causal::runtime
