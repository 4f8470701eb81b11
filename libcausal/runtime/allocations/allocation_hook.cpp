#include "libcausal/runtime/allocations/allocation_hook.h"

#include "libcausal/runtime/sampling/ticks.h"

/// Sampling points lie along the bytes that a thread allocates, at random distances, and an allocation weighs the mean
/// distance for each point that it covers. So large and small ones are both counted fairly.
void _causal_allocation(AllocationCountdown& countdown) {
  using namespace causal::runtime;
  Thread* const thread = locals.thread;
  const std::int64_t spacing = process.settings.bytes_per_allocation_sample;
  if (thread == nullptr || spacing <= 0) {
    countdown.bytes_left = 0;
    return;
  }
  const auto random_distance = [&] { return static_cast<std::int64_t>(thread->next_random() % spacing); };
  if (!countdown.has_begun) countdown.bytes_left += random_distance();
  countdown.has_begun = true;
  std::int64_t points = std::max<std::int64_t>(0, -countdown.bytes_left / spacing);
  for (countdown.bytes_left += points * spacing; countdown.bytes_left < 0; ++points) {
    countdown.bytes_left += spacing / 2 + random_distance() + 1;
  }
  const Nanos time = now();
  if (points == 0 || is_abandoned(time) || !thread->try_occupy()) return;
  capture_wrapper_stack(nullptr, thread->stack, thread->captured);
  send_sample(*thread, {.kind = causal::protocol::RecordKind::kAllocation, .time = time, .value = points * spacing});
  thread->vacate();
}
