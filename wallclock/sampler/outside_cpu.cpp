#include "wallclock/sampler/outside_cpu.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "offcpu/classify.h"

namespace causal::wallclock {

using Source = offcpu::CpuWeigher::Source;

void OutsideCpu::note_cpu(Nanoseconds cpu, bool is_running) {
  has_run_ = has_run_ || is_running || cpu > cpu_;
  // The kernel counts a running thread's time only at its ticks, so a little may be carried.
  credit_ = std::min(credit_ + cpu - std::exchange(cpu_, cpu), 4 * shared_.period);
  request_.script = shared_.unwinder.script_reader(request_.pid, request_.tid);
  // Perf copies only the native stack, and an interpreter's frames would have moved on by the time that we read it.
  runs_script_ = !was_refused_ && (runs_script_ || request_.script);
  if (runs_script_) {
    events_.clear();
    has_tried_perf_ = false;
  } else if (shared_.use_perf && cpu - first_cpu_ >= shared_.period / 2 && !std::exchange(has_tried_perf_, true))
    events_ = shared_.perf.watch(request_.tid);
}

/// More than 1% of its stacks, which is when the report would warn of them.
bool OutsideCpu::is_too_deep_for_perf() const { return !was_refused_ && deep_perf_stacks_ * 100 > perf_stacks_; }

bool OutsideCpu::wants_stop() const {
  if (!has_run_ || credit_ <= Nanoseconds{} || stop_is_open_ || was_refused_ ||
      (shared_.use_perf && !has_tried_perf_ && !runs_script_))
    return false;
  return events_.empty() || is_too_deep_for_perf() || (!shared_.perf.sees_kernel() && weigher_.needs_kernel_stacks());
}

void OutsideCpu::ask_for_stop() { stop_is_open_ = shared_.interrupter.request(request_); }

void OutsideCpu::take(StackSnapshot& from_perf) {
  if (runs_script_) return;
  const offcpu::CpuPoint point = unwind(from_perf);
  ++perf_stacks_;
  // The kernel's copy ends at its size limit, or at the first page of a buffer that was never touched.
  const std::size_t needed = from_perf.memory.used();
  if (std::byte last{}; needed > from_perf.memory.size() && needed <= Interrupter::kMaxStackBytes &&
                        process::read_object(request_.tid, stack_pointer(from_perf.registers) + needed - 1, last)) {
    ++deep_perf_stacks_;
  }
  if (is_too_deep_for_perf()) return;
  offcpu::CpuPoint with_kernel = point;
  with_kernel.stack = shared_.kernel.extend(point.stack, from_perf.kernel_stack);
  weigher_.add(with_kernel, shared_.perf.sees_kernel() ? Source::kAllModes : Source::kUserMode);
  // It does not queue for a core, or hold others up, at that place in the kernel.
  timeline_.saw_on_cpu(point);
}

void OutsideCpu::take(const BriefStop& stop, process::StackMemory stack,
                      std::span<const protocol::ScriptFrame> script) {
  using Outcome = BriefStop::Outcome;
  stop_is_open_ = false;
  request_.uncounted_turns = stop.uncounted_turns;
  was_refused_ = stop.outcome == Outcome::kRefused;
  if (stop.outcome == Outcome::kLeftAlone || was_refused_) return;
  // Prices at which only threads that are mostly in the queue run out.
  credit_ -= shared_.period / (stop.outcome == Outcome::kAtWork ? 2 : 8);
  if (stop.outcome == Outcome::kFutile) return;
  // It was either still on its way to sleep or had just got there. Nothing tells which, so every other one counts.
  if (stop.lost_core && offcpu::only_waits(stop.call) && ++doubtful_stops_ % 2 == 0) return;

  stack.set_chain({stop.chain_start, {stop.chain.begin(), std::ranges::find(stop.chain, 0U)}});
  StackSnapshot snapshot{stop.tid, stop.time, stop.call >= 0, stop.registers, std::move(stack)};
  const std::size_t asked = request_.stack_bytes;
  const offcpu::CpuPoint point = unwind(snapshot, script);
  if (snapshot.memory.was_chain_wanted() && !std::exchange(request_.wants_chain, true)) return;
  const bool next_copy_reaches_further = snapshot.memory.size() == asked && request_.stack_bytes > asked;
  if (snapshot.memory.used() > asked && next_copy_reaches_further) return;
  // A long call stands for the stops that could not be made while it lasted.
  const int copies = 1 + static_cast<int>(stop.cpu_in_call / shared_.period);
  add(point, stop.outcome == Outcome::kAtWork ? Source::kStop : Source::kUserMode, copies);
}

offcpu::CpuPoint OutsideCpu::unwind(StackSnapshot& snapshot, std::span<const protocol::ScriptFrame> script) {
  const StackId stack = shared_.unwinder.unwind(
      request_.pid, request_.tid, unwind::registers_of(snapshot.registers.data()), snapshot.memory, script);
  request_.stack_bytes =
      std::clamp(std::bit_ceil(snapshot.memory.used() * 3 / 2), request_.stack_bytes, Interrupter::kMaxStackBytes);
  return {snapshot.time - shared_.origin, stack, snapshot.in_kernel ? Activity::kKernel : Activity::kUser};
}

void OutsideCpu::add(const offcpu::CpuPoint& point, Source source, int copies) {
  for (int copy = 0; copy < copies; ++copy) weigher_.add(point, source);
  timeline_.saw_on_cpu(point);
}

}  // namespace causal::wallclock
