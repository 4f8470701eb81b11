#include "wallclock/recording/kernel_sampler.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "libcausal/program/thread_roster.h"
#include "wallclock/stacks/processor.h"
#include "wallclock/stacks/stack_snapshot.h"

namespace causal::wallclock {

KernelSampler::KernelSampler(Profile& profile, languages::kernel::KernelFrames& frames, Nanoseconds period)
    : profile_(profile),
      frames_(frames),
      period_(std::max(period, program::scheduler_tick())),
      spans_ticks_(period >= program::scheduler_tick() * 3 / 2) {}

std::unique_ptr<PerfRing> KernelSampler::watch(int tid) const {
  constexpr long kRingBytes = 64 << 10;
  perf_event_attr attributes = software_event(PERF_COUNT_SW_TASK_CLOCK, true);
  // Out of step with the runtime's ticks, or it might always see them delivered.
  attributes.sample_period = period_.count() * 107 / 100;
  attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
  attributes.sample_regs_user = outside::perf_register_mask();
  attributes.exclude_user = spans_ticks_ ? 0 : 1;
  attributes.exclude_callchain_user = 1;
  return std::make_unique<PerfRing>(process::PerfEvent(attributes, tid), std::max(kRingBytes, sysconf(_SC_PAGESIZE)));
}

void KernelSampler::expect(const protocol::RecordHeader& header) {
  const bool is_in_kernel = header.kind == protocol::RecordKind::kKernelSample;
  if (is_in_kernel && !is_available_) is_available_ = languages::kernel::are_frames_available();
  if (!is_available_.value_or(false)) return;
  Watched& thread = threads_[header.tid];
  if (is_in_kernel && thread.ring == nullptr) thread.ring = watch(header.tid);
  // One tick may send a sample for each mode.
  const Nanoseconds time(header.time);
  if (time != thread.last_sample) thread.before_last_sample = std::exchange(thread.last_sample, time);
  if (is_in_kernel || spans_ticks_)
    expected_.push_back({profile_.samples.size(), header.site, thread.before_last_sample, time});
}

void KernelSampler::drain(Watched& thread) {
  if (thread.ring == nullptr) return;
  thread.ring->drain([&](const perf_event_header& /*header*/, PerfRing::Fields fields) {
    const Nanoseconds time(fields.take<std::int64_t>());
    std::vector<std::uint64_t> in_kernel;
    std::vector<std::uint64_t> in_program;
    fields.take_chain(in_kernel, in_program);
    if (fields.take<std::uint64_t>() != PERF_SAMPLE_REGS_ABI_64) return;
    const outside::RegisterFile file = outside::registers_from_perf(fields.take<outside::RegisterFile>());
    const unwind::Registers registers = unwind::registers_of(file.data());
    recent_.add(protocol::site_of(registers.pc, registers.sp), time, std::move(in_kernel));
  });
}

void KernelSampler::drain(const std::map<int, program::LiveThread>& live) {
  for (auto& [tid, thread] : threads_) drain(thread);
  std::erase_if(threads_, [&](const auto& entry) { return !live.contains(entry.first); });
}

void KernelSampler::extend_samples() {
  for (const Expected& expected : std::exchange(expected_, {})) {
    const auto stacks = recent_.behind(expected.site, expected.begin, expected.end);
    const Sample whole = profile_.samples[expected.sample];
    for (std::size_t index = 0; index < stacks.size(); ++index) {
      Sample& part = index == 0 ? profile_.samples[expected.sample] : profile_.samples.emplace_back(whole);
      part.weight = whole.weight / static_cast<double>(stacks.size());
      // Nearly all signals are our own ticks.
      if (!frames_.is_handling_signal(*stacks[index])) part.stack = frames_.extend(whole.stack, *stacks[index]);
    }
  }
}

}  // namespace causal::wallclock
