#include "wallclock/usage/thread_meter.h"

namespace causal::wallclock {

ThreadMeter::ThreadMeter(const MeteredThread& thread)
    : thread_(thread),
      schedule_file_(process::task_folder(thread.pid, thread.tid)),
      ledger_(thread.since, !thread.is_new && poll() ? read_counters() : offcpu::ThreadCounters{}) {}

bool ThreadMeter::poll() {
  const std::optional<process::Schedule> schedule = schedule_file_.read();
  if (schedule) schedule_ = *schedule;
  return schedule.has_value();
}

Usage ThreadMeter::take(Nanoseconds time, offcpu::InsertedDelay delay) {
  if (has_news()) read_counters();
  counters_.delay = delay;
  return ledger_.advance(time, counters_);
}

Usage ThreadMeter::take_blocked(Nanoseconds time) {
  constexpr std::uint64_t kFewTurns = 8;
  if (schedule_.turns > taken_.turns + kFewTurns || schedule_.cpu > taken_.cpu + std::chrono::milliseconds(1)) {
    return take(time);
  }
  counters_.cpu = schedule_.cpu;
  counters_.runqueue = schedule_.runqueue;
  counters_.blocked = true;
  return ledger_.advance(time, counters_);
}

Usage ThreadMeter::take(Nanoseconds time, const protocol::ThreadEnd& end) {
  counters_.cpu = Nanoseconds(end.cpu);
  counters_.kernel = Nanoseconds(end.kernel);
  counters_.runqueue = schedule_.runqueue;
  counters_.delay = {Nanoseconds(end.paused), Nanoseconds(end.slept)};
  counters_.minor_faults = end.minor_faults;
  counters_.major_faults = end.major_faults;
  counters_.voluntary_switches = end.voluntary_switches;
  counters_.involuntary_switches = end.involuntary_switches;
  counters_.blocked = false;
  if (cycles_) count_cycles();
  return ledger_.advance(time, counters_);
}

const offcpu::ThreadCounters& ThreadMeter::read_counters() {
  const std::string folder = process::task_folder(thread_.pid, thread_.tid);
  char buffer[1024];
  if (std::optional<process::TaskStat> stat = process::parse_stat(process::ProcFile(folder + "stat").read(buffer))) {
    stat_ = std::move(*stat);
    counters_.minor_faults = stat_.minor_faults;
    counters_.major_faults = stat_.major_faults;
    counters_.blocked = stat_.state != 'R';
  }
  if (const std::string status = process::read_whole(folder + "status"); !status.empty()) {
    counters_.voluntary_switches = process::keyed_number(status, "voluntary_ctxt_switches:");
    counters_.involuntary_switches = process::keyed_number(status, "nonvoluntary_ctxt_switches:");
  } else if (schedule_.turns > taken_.turns + 1) {
    // The thread is gone. Its last turns most likely ended as its earlier ones did.
    const bool mostly_blocks = counters_.voluntary_switches >= counters_.involuntary_switches;
    (mostly_blocks ? counters_.voluntary_switches : counters_.involuntary_switches) += schedule_.turns - taken_.turns;
  }
  counters_.cpu = schedule_.cpu;
  counters_.runqueue = schedule_.runqueue;
  if (const std::uint64_t ticks = stat_.user_ticks + stat_.kernel_ticks; ticks > 0) {
    counters_.kernel = from_seconds(to_seconds(schedule_.cpu) * stat_.kernel_ticks / ticks);
  }
  // Counters take descriptors and make every switch dearer, so threads that hardly run get none.
  if (cycles_ || (thread_.use_perf && schedule_.cpu - taken_.cpu > std::chrono::milliseconds(10))) count_cycles();
  taken_ = schedule_;
  return counters_;
}

void ThreadMeter::count_cycles() {
  if (!cycles_) {
    cycles_.emplace(PERF_COUNT_HW_CPU_CYCLES, thread_.tid);
    instructions_.emplace(PERF_COUNT_HW_INSTRUCTIONS, thread_.tid);
  }
  counters_.cycles = cycles_->count();
  counters_.instructions = instructions_ ? instructions_->count() : 0;
}

}  // namespace causal::wallclock
