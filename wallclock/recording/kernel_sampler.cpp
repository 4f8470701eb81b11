#include "wallclock/recording/kernel_sampler.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "libcausal/program/thread_roster.h"
#include "wallclock/stacks/perf_stacks.h"

namespace causal::wallclock {

using languages::kernel::RecentStacks;

KernelSampler::KernelSampler(Profile& profile, languages::kernel::KernelFrames& frames, RemoteUnwinder& unwinder,
                             Nanoseconds period)
    : profile_(profile),
      frames_(frames),
      unwinder_(unwinder),
      period_(std::max(period, program::scheduler_tick())),
      spans_ticks_(period >= program::scheduler_tick() * 3 / 2) {}

std::unique_ptr<PerfRing> KernelSampler::watch(int tid) const {
  constexpr long kRingBytes = 64 << 10;
  // Enough for several callers, and for some twenty samples in a ring.
  constexpr std::uint32_t kStackBytes = 2 << 10;
  // Out of step with the runtime's ticks, or it might always see them delivered.
  perf_event_attr attributes = stack_event(period_ * 107 / 100, kStackBytes, true);
  attributes.exclude_user = spans_ticks_ ? 0 : 1;
  attributes.exclude_callchain_user = 1;
  return std::make_unique<PerfRing>(process::PerfEvent(attributes, tid), std::max(kRingBytes, sysconf(_SC_PAGESIZE)));
}

void KernelSampler::expect(const process::Record& record) {
  const protocol::RecordHeader& header = record.header;
  const bool is_in_kernel = header.kind == protocol::RecordKind::kKernelSample;
  if (is_in_kernel && !is_available_) is_available_ = languages::kernel::are_frames_available();
  if (!is_available_.value_or(false)) return;
  Watched& thread = threads_[header.tid];
  thread.pid = header.pid;
  if (is_in_kernel && thread.ring == nullptr) thread.ring = watch(header.tid);
  // One tick may send a sample for each mode.
  const Nanoseconds time(header.time);
  if (time != thread.last_sample) thread.before_last_sample = std::exchange(thread.last_sample, time);
  if (!is_in_kernel && !spans_ticks_) return;
  expected_.push_back(
      {profile_.samples.size(), RecentStacks::callers_in(record.payload), header.tid, thread.before_last_sample, time});
}

void KernelSampler::drain(const Watched& thread) {
  if (thread.ring == nullptr) return;
  thread.ring->drain([&](const perf_event_header& header, PerfRing::Fields fields) {
    std::optional<StackSnapshot> seen = read_snapshot(header, fields);
    if (!seen) return;
    const std::vector<CodeAddress> stack =
        unwinder_.native_frames(thread.pid, seen->tid, unwind::registers_of(seen->registers.data()), seen->memory);
    recent_.add(RecentStacks::callers_in(stack), seen->tid, seen->time, std::move(seen->kernel_stack));
  });
}

void KernelSampler::drain(const std::map<int, program::LiveThread>& live) {
  std::erase_if(threads_, [&](const auto& entry) { return !live.contains(entry.first); });
  for (const auto& [tid, thread] : threads_) drain(thread);
}

void KernelSampler::extend_samples() {
  for (const Expected& expected : std::exchange(expected_, {})) {
    const auto stacks = recent_.under(expected.callers, expected.tid, expected.begin, expected.end);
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
