#include "wallclock/sampler/outside_cpu.h"

#include <algorithm>

namespace causal::wallclock {

void OutsideCpu::poll(Nanoseconds cpu, bool is_running) {
  ++glimpses_;
  const bool is_due = cpu - sampled_cpu_ >= shared_.period / 2;
  if (is_due && !perf_ && shared_.use_perf) perf_.emplace(tid_, shared_.period);
  if (perf_) perf_->drain([&](StackSnapshot& snapshot) { add(snapshot, perf_->sees_kernel()); });
  if (!is_due || !is_running || stop_is_open_ || !needs_stops()) return;
  stop_is_open_ = shared_.interrupter.request(pid_, tid_, stack_bytes_);
  // The kernel counts a running thread's time only at its ticks, so a little credit may be carried.
  sampled_cpu_ = std::max(sampled_cpu_ + shared_.period, cpu - 4 * shared_.period);
}

bool OutsideCpu::needs_stops() const {
  // Long enough to have seen a thread that often waits in a call that a stop would cut short.
  constexpr int kGlimpsesBeforeFirstStop = 8;
  if (is_spared_ || glimpses_ <= kGlimpsesBeforeFirstStop) return false;
  return !perf_ || !perf_->works() || (!perf_->sees_kernel() && weigher_.needs_kernel_stacks());
}

void OutsideCpu::saw_blocked(const offcpu::BlockedCall& call, Activity kind) {
  if (kind != Activity::kDisk && may_be_cut_short(call.number, call.arguments)) is_spared_ = true;
}

void OutsideCpu::take(BriefStop& stop) {
  stop_is_open_ = false;
  is_spared_ = is_spared_ || stop.refused || stop.is_fragile;
  if (!stop.snapshot) return;
  // In user mode it was preempted, which can happen anywhere.
  if (!stop.was_queued || !stop.snapshot->in_kernel) add(*stop.snapshot, !stop.was_queued);
  stack_bytes_ = std::clamp(2 * stop.snapshot->memory.used(), stack_bytes_, process::StackMemory::kMaxSize);
}

void OutsideCpu::add(StackSnapshot& snapshot, bool sees_kernel) {
  const offcpu::CpuPoint point{
      snapshot.time - shared_.origin,
      shared_.unwinder.unwind(pid_, tid_, unwind::registers_of(snapshot.registers.data()), snapshot.memory),
      snapshot.in_kernel ? Activity::kKernel : Activity::kUser};
  weigher_.add(point, sees_kernel);
  timeline_.saw_on_cpu(point);
}

}  // namespace causal::wallclock
