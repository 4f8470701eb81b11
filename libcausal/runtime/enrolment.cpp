#include "libcausal/runtime/enrolment.h"

#include "libcausal/runtime/loading/standby_patches.h"
#include "libcausal/runtime/sampling/ticks.h"

namespace causal::runtime {
namespace {

/// Slots are taken in turn, so that the profiler is done with one long before it is used again.
bool claim_slot(Thread& thread, std::uint8_t flags, Nanos time) {
  protocol::Shared& shared = *process.shared;
  for (std::uint32_t tried = 0; tried < protocol::Shared::kMaxThreads; ++tried) {
    const std::uint32_t index = shared.next_slot.fetch_add(1, kRelaxed) % protocol::Shared::kMaxThreads;
    std::int32_t free = 0;
    if (!shared.slots[index].tid.compare_exchange_strong(free, thread.tid)) continue;
    thread.slot = &shared.slots[index];
    thread.slot->pid.store(process.pid, kRelaxed);
    send({.kind = protocol::RecordKind::kThreadStart, .flags = flags, .tid = thread.tid, .time = time, .value = index});
    return true;
  }
  shared.losses.threads.fetch_add(1, kRelaxed);
  return false;
}

void enrol_or_idle(Thread& thread, std::uint8_t flags, const Birth& birth) {
  const Nanos time = now();
  thread.slot = &thread.idle_slot;
  const bool is_wanted = !is_abandoned(time);
  // Looking for a slot again at each call would be slow.
  locals.idle_since = is_wanted || process.outer_parent != 0 ? kNever : time;
  locals.awaited_expiry = is_wanted && claim_slot(thread, flags, time) ? nullptr : &process.shared->board.expiry;
  locals.cheap_calls_left = 0;
  if (is_experimenting()) start_stretching(thread, birth);
  follow_patches(is_wanted);
}

}  // namespace

void enrol_newborn(Thread& thread, const Birth& birth) {
  thread.tid = static_cast<int>(kernel(SYS_gettid));
  thread.random = protocol::mix(thread.tid, now());
  thread.busy.store(true, kRelaxed);
  thread.slot = &thread.idle_slot;
  locals.thread = &thread;  // Before the first fine tick is asked for, whose handler must find it.
  enrol_or_idle(thread, 0, birth);
  if (process.settings.mode != protocol::Mode::kCount) start_ticks(thread);
  thread.vacate();
}

void change_enrolment(Thread& thread) {
  if (!is_own_process()) return;
  delete_fine_timer(thread);
  enrol_or_idle(thread, protocol::kThreadIsOlder, {.born_at = now()});
  schedule_ticks(thread);
}

}  // namespace causal::runtime
