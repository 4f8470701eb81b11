#include "libcausal/runtime/stretching/real_host.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <iterator>
#include <utility>

#include "libcausal/runtime/command_line.h"
#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/sampling/fine_timer.h"
#include "libcausal/runtime/sampling/held_locks.h"
#include "libcausal/runtime/sampling/ticks.h"
#include "libcausal/runtime/stretching/descriptors.h"
#include "libcausal/runtime/stretching/virtual_timers.h"
#include "libcausal/runtime/stretching/wakes.h"

namespace causal::runtime {
namespace {

using protocol::WaitKind;

/// A busy counter's cache line belongs to another core, so looking at it is not free.
constexpr Nanos kWatchInterval = 50 * kMicrosecond;

constexpr Nanos kPeriodsForPeerWait = 8;

bool has_blocked(Stretching& stretching) {
  rusage usage{};
  kernel(SYS_getrusage, RUSAGE_THREAD, &usage);
  return std::exchange(stretching.voluntary_switches, usage.ru_nvcsw) != usage.ru_nvcsw;
}

bool is_input_or_output(const Call& call) { return call.kind == WaitKind::kOther || call.kind == WaitKind::kDisk; }

/// Coz's counters make no call, so somebody must look whether the visit has come that a window waits for.
void watch_edge(Stretching& stretching, Nanos time) {
  if (time - stretching.edge_watched_at < kWatchInterval) return;
  stretching.edge_watched_at = time;
  process.shared->points.watch_edge(time);
}

void renew_cheap_calls(Thread& thread) {
  Stretching& stretching = thread.stretching;
  const Nanos time = stretching.clock.now();
  if (locals.cheap_calls_left <= 0 && stretching.cheap_calls.may_renew(time)) {
    locals.cheap_calls_left = stretching.cheap_calls.grant(time, RealHost{&thread}.sampling_period());
  }
}

protocol::PointCounters* first_bare_point() {
  protocol::PointBoard& points = process.shared->points;
  const std::uint32_t number = points.first_bare_point.load(kRelaxed);
  return number == 0 ? nullptr : &points.counters[(number - 1) % protocol::PointBoard::kMaxPoints];
}

/// In an interpreter, the script's place tells calls apart.
std::uint64_t with_script_place(Stretching& stretching, std::uint64_t site, const void* object = nullptr) {
  const Interpreter* const running = object == nullptr ? nullptr : interpreter();
  if (const std::uint64_t place = running == nullptr ? 0 : running->place_at(object)) stretching.script_place = place;
  return site ^ stretching.script_place;
}

}  // namespace

Nanos RealHost::now() { return runtime::now(); }
Nanos RealHost::cpu_time() { return read_cpu_clock(); }
/// No call tells it, so this opens a file for a moment, as libc's own functions do.
Nanos RealHost::time_waited_for_core() {
  const long file = kernel(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char text[64] = {};
  kernel(SYS_read, file, text, sizeof text - 1);
  kernel(SYS_close, file);
  // The second number.
  Nanos time = 0;
  const char* letter = std::find(text, std::end(text) - 2, ' ');
  while (*++letter >= '0') time = 10 * time + (*letter - '0');
  return time;
}

std::uint64_t RealHost::random() const { return thread->next_random(); }
void RealHost::sleep_for(Nanos time) { runtime::sleep_for(time); }
bool RealHost::ask_for_tick(Nanos time) const { return arm_fine_timer(*thread, time); }
void RealHost::cancel_tick() const { disarm_fine_timer(*thread); }
protocol::CommonShares& RealHost::common_shares() { return process.shared->shares; }
protocol::ThreadTotals& RealHost::totals() const { return thread->slot->totals; }

std::atomic<Nanos>& RealHost::core_left_at() {
  return process.shared->cores[current_core() % protocol::Shared::kCores].left_at;
}

std::optional<std::int64_t> RealHost::requests_in_flight() {
  const protocol::PointCounters* const point = first_bare_point();
  if (point == nullptr) return std::nullopt;
  return static_cast<std::int64_t>(point->begins.count.load(kRelaxed) - point->visits.count.load(kRelaxed));
}

void RealHost::correct_flight_time(Nanos time) {
  if (protocol::PointCounters* const point = first_bare_point()) point->flight_correction.fetch_add(time, kRelaxed);
}

Nanos RealHost::sampling_period() const {
  return thread->slot->has_perf_ticks.load(kRelaxed) ? process.settings.period
                                                     : std::max(process.settings.period, process.scheduler_tick);
}

Nanos RealHost::spin(Nanos held, Nanos end) {
  for (Nanos next = held; held < end && (next = now()) - held < speedup::kShortestAbsence;) held = next;
  return held;
}

protocol::Experiment RealHost::experiment(Nanos time) const {
  const protocol::ExperimentBoard& board = process.shared->board;
  protocol::Experiment experiment = board.current();
  if (time > board.expiry.load(kRelaxed)) experiment.pace = {};
  watch_edge(thread->stretching, time);
  if (process.settings.virtual_clock) adjust_timers();
  return experiment;
}

bool RealHost::is_selected() const {
  const protocol::Experiment& experiment = thread->stretching.clock.experiment();
  return thread->slot->selected.load(kRelaxed) ||
         is_selected_process(process.shared->board.targets[experiment.ranges % 2], experiment.target);
}

std::uint64_t RealHost::target() const {
  return 2ULL * thread->stretching.clock.experiment().target + (is_selected() ? 1 : 0);
}

bool RealHost::in_target(speedup::Stack stack, WaitKind wait) const {
  const protocol::Experiment& experiment = thread->stretching.clock.experiment();
  const protocol::ExperimentBoard& board = process.shared->board;
  return experiment.target != 0 &&
         protocol::in_target({stack, wait, is_selected()}, board.targets[experiment.ranges % 2],
                             board.scopes[board.scope_version.load(std::memory_order_acquire) % 2]);
}

speedup::Stack RealHost::call_stack() const {
  if (!std::exchange(thread->stretching.has_call_stack, true)) {
    capture_wrapper_stack(thread->stretching.call.callee, thread->stack, thread->captured);
    append_held_locks(*thread, thread->stretching.call.mutex);
  }
  return thread->captured.span();
}

speedup::Wait RealHost::wait_since(Nanos time) const {
  const Call& call = thread->stretching.call;
  if (!is_input_or_output(call)) return {call.kind, false};
  if (!has_blocked(thread->stretching)) return {};
  if (call.kind == WaitKind::kDisk) return {call.kind, true};
  if (is_outside_client(call.descriptor)) {
    // Its requests are held back, so it counts as a peer.
    thread->stretching.clients.woken_at = thread->stretching.clock.now();
    note_wait_for_client(*thread);
    return {WaitKind::kNetwork, false};
  }
  if (call.descriptor >= 0) return far_end_of(call.descriptor).wait;
  // What ended it is not known. If no profiled thread wrote to a peer, it came from outside.
  const bool is_outside = last_wake_of(*thread, kAnyPeerDescriptor) < time;
  return {call.object == kAnyRing && is_outside ? WaitKind::kDisk : WaitKind::kNetwork, is_outside};
}

Nanos RealHost::woken_at() const {
  const Call& call = thread->stretching.call;
  const Nanos since = thread->stretching.clock.call_began();
  if (call.kind != WaitKind::kOther) {
    const Nanos woken = last_wake_of(*thread, call.object, since);
    return call.mutex == nullptr ? woken : std::max(woken, last_wake_of(*thread, call.mutex, since));
  }
  if (is_outside_client(call.descriptor)) return 0;
  const void* const channel = call.descriptor < 0 ? nullptr : far_end_of(call.descriptor).channel;
  return last_wake_of(*thread, channel == nullptr ? kAnyPeerDescriptor : channel, since);
}

void RealHost::stamp_wake(Nanos time) const {
  const Call& call = thread->stretching.call;
  if (call.kind != WaitKind::kOther) {
    if (call.mutex != nullptr) stamp_wake_of(*thread, call.mutex, time);
    if (call.wakes) stamp_wake_of(*thread, call.object, time);
    return;
  }
  const FarEnd end = call.descriptor < 0 ? FarEnd{} : far_end_of(call.descriptor);
  if (end.wait.is_outside) return;
  if (end.channel != nullptr) stamp_wake_of(*thread, end.channel, time);
  stamp_wake_of(*thread, kAnyPeerDescriptor, time);
}

bool RealHost::sample_call(Nanos time, speedup::Wait wait) const {
  using protocol::RecordKind;
  const bool waited = wait.kind != WaitKind::kNone;
  Stretching& stretching = thread->stretching;
  const bool waits_for_peer = waited && !wait.is_outside;
  Nanos& unsampled = waits_for_peer ? stretching.unsampled_peer_time
                     : waited       ? stretching.unsampled_wait_time
                                    : stretching.unsampled_call_time;
  // Among many threads most time is spent so, and none of it is a target.
  const Nanos period = waits_for_peer ? kPeriodsForPeerWait * process.settings.period : process.settings.period;
  unsampled += time;
  if (unsampled < period) return false;
  static_cast<void>(call_stack());
  const Nanos sampled = unsampled - unsampled % period;
  unsampled -= sampled;
  const protocol::RecordHeader header{.kind = waited ? RecordKind::kWaitSample : RecordKind::kKernelSample,
                                      .flags = wait.is_outside ? protocol::kOutsideWait : std::uint8_t{0},
                                      .detail = static_cast<std::uint8_t>(wait.kind),
                                      .time = stretching.clock.now(),
                                      .value = sampled};
  waits_for_peer&& stretching.call.kind == WaitKind::kLock ? send_lock_wait(*thread, header, stretching.call.object)
                                                           : send_sample(*thread, header);
  return true;
}

void start_stretching(Thread& thread, const Birth& birth) {
  Stretching& stretching = thread.stretching;
  stretching.cheap_calls = {};
  if (thread.is_enrolled()) locals.cheap_calls_left = stretching.cheap_calls.grant(birth.born_at, kMillisecond);
  stretching.clock.start({&thread}, birth.site, birth.asked_at, birth.born_at, birth.worked);
}

std::uint64_t site_of_offspring(Thread& thread) {
  // Few frames, so that what a recursion starts is of one kind.
  constexpr std::uint32_t kFrames = 5;
  capture_wrapper_stack(nullptr, thread.stack, thread.captured);
  std::uint64_t site = 0;
  for (const CodeAddress frame : thread.captured.span().first(std::min(kFrames, thread.captured.depth)))
    site = protocol::mix(site, frame);
  return site;
}

Nanos stretch_at_tick(Thread& thread, const speedup::Tick& tick) {
  const Nanos weight = thread.stretching.clock.on_tick(tick);
  thread.stretching.cheap_calls.note_run(weight);
  renew_cheap_calls(thread);
  return weight;
}

void stretch_at_site(Thread& thread, std::uint64_t site, const void* object) {
  if (!thread.stretching.clock.is_in_call())
    thread.stretching.clock.pass(with_script_place(thread.stretching, site, object));
  renew_cheap_calls(thread);
}

void stretch_before_unseen_call(Thread& thread, std::uint64_t site) {
  if (!thread.stretching.clock.is_in_call()) thread.stretching.clock.before_unseen_call(site);
}

bool skips_call(Thread& thread, std::uint64_t site) {
  auto& clock = thread.stretching.clock;
  if (!clock.skips_call(with_script_place(thread.stretching, site), process.shared->board.epoch.load(kRelaxed)))
    return false;
  // Where visits come faster, it matters little which of them ends a window.
  if (clock.experiment().unit > kWatchInterval && process.shared->points.has_edge_come())
    process.shared->points.watch_edge(now());
  return true;
}

void begin_call(Thread& thread, const Call& call) {
  Stretching& stretching = thread.stretching;
  // A signal handler makes this call inside another.
  if (stretching.clock.is_in_call()) end_call(thread);
  // The count stands for work done. Polls follow the size of batches instead, and contention rises with any pause.
  // A sleep hands nothing to anybody, and nor does a turn at an interpreter's lock.
  const bool polls =
      call.spins || call.kind == WaitKind::kSleep || (call.kind == WaitKind::kOther && call.descriptor < 0);
  const Interpreter* const running = interpreter();
  const bool passes_turn = running != nullptr && running->is_own_lock(call.object, nullptr);
  if (!polls && !call.is_contention && !passes_turn) protocol::add(thread.slot->totals.calls, 1);
  if (call.is_contention && !passes_turn && stretching.cheap_calls.is_barred())
    protocol::add(thread.slot->totals.untimed_contention, 1);
  stretching.call = call;
  stretching.has_call_stack = false;
  stretching.clock.before_call({.site = with_script_place(stretching, call.site, call.object),
                                .wakes = call.wakes || call.mutex != nullptr,
                                .spins = call.spins,
                                .is_work = is_input_or_output(call),
                                .keeps_deadline = call.keeps_deadline,
                                .awaits_turn = call.kind == WaitKind::kInterpreterLock});
}

void stretch_before_sleep(Thread& thread) { thread.stretching.clock.before_sleep(); }

Nanos time_to_stretch(Thread& thread, Nanos timeout) {
  return thread.stretching.clock.is_in_call() ? thread.stretching.clock.on_timeout(timeout) : 0;
}

Nanos debt_in_call(Thread& thread) {
  return thread.stretching.clock.is_in_call() ? thread.stretching.clock.book_call() : 0;
}

void end_call(Thread& thread) {
  if (thread.stretching.clock.is_in_call()) thread.stretching.clock.after_call();
  renew_cheap_calls(thread);
}

bool is_in_call(Thread& thread, std::uintptr_t sp) {
  auto& clock = thread.stretching.clock;
  if (clock.is_in_call() && sp > thread.stretching.call.sp) clock.abandon_call();
  return clock.is_in_call();
}

}  // namespace causal::runtime
