#include "libcausal/runtime/stretching/loop_timers.h"

#include <utility>

#include "libcausal/runtime/enrolment.h"
#include "libcausal/runtime/sampling/ticks.h"

namespace causal::runtime {
namespace {

/// Thousands of tasks may be asleep at once, so one sleep in each period stands for the others.
void sample_sleep(Thread& thread, Nanos delay) {
  Stretching& stretching = thread.stretching;
  const Nanos time = stretching.clock.now();
  stretching.unsampled_timers += stretching.clock.call_weight();
  if (time - stretching.timer_sampled_at < process.settings.period) return;
  stretching.timer_sampled_at = time;
  static_cast<void>(RealHost{&thread}.call_stack());
  send_sample(thread, {.kind = protocol::RecordKind::kWaitSample,
                       .flags = protocol::kOutsideWait | protocol::kTaskWait,
                       .detail = static_cast<std::uint8_t>(protocol::WaitKind::kSleep),
                       .time = time,
                       .value = delay * std::exchange(stretching.unsampled_timers, 0)});
}

}  // namespace

Nanos stretch_loop_timer(Thread& thread, const LoopTimer& timer) {
  // A longer sleep could not be stretched in full, and so not be sped up either.
  const bool is_target = timer.is_sleep && timer.delay <= speedup::kLatestTimer / 2;
  if (is_target) sample_sleep(thread, timer.delay);
  const Nanos added = thread.stretching.clock.stretch_timer(timer.delay, is_target);
  if (!process.settings.virtual_clock) return added;
  if (!is_target) return 0;
  // The clock does the stretching then, and a sleep that is sped up ends early by it.
  return protocol::times(timer.delay + added, 1 / thread.stretching.clock.experiment().pace.dilation()) - timer.delay;
}

void note_reading() {
  Thread* const thread = locals.thread;
  if (thread != nullptr && !process.settings.virtual_clock)
    thread->stretching.paused_at_reading = thread->slot->totals.paused.load(kRelaxed);
}

Nanos paused_since_reading() {
  Thread* const thread = locals.thread;
  if (thread == nullptr || !is_experimenting() || stays_idle()) return 0;
  const std::optional<Nanos> earlier = std::exchange(thread->stretching.paused_at_reading, std::nullopt);
  return earlier ? std::min(thread->slot->totals.paused.load(kRelaxed) - *earlier, speedup::kLatestTimer) : 0;
}

int virtual_poll_timeout(int milliseconds) {
  const Thread* const thread = locals.thread;
  const double dilation = thread == nullptr ? 1 : thread->stretching.clock.experiment().pace.dilation();
  // Asking takes microseconds, and the rounding of a long timeout does not count.
  const bool is_short = milliseconds > 0 && milliseconds * kMillisecond <= 2 * speedup::kLatestTimer;
  const Interpreter* const running = interpreter();
  if (running == nullptr || dilation == 1 || !is_short || process.settings.virtual_clock) return milliseconds;
  const Nanos left = protocol::times(running->time_to_timer(), 1 / dilation);
  return left == 0 ? milliseconds : static_cast<int>((left + kMillisecond - 1) / kMillisecond);
}

}  // namespace causal::runtime
