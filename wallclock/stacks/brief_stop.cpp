#include "wallclock/stacks/brief_stop.h"

#include <algorithm>
#include <tuple>

#include "libcausal/base/clock.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/process/schedule_file.h"
#include "wallclock/stacks/stack_snapshot.h"
#include "wallclock/stacks/traced_thread.h"

namespace causal::wallclock {
namespace {

bool is_runnable(const std::string& folder) {
  char buffer[16];
  return process::ProcFile(folder + "syscall").read(buffer).starts_with("running");
}

/// Such a thread is in the queue because it was preempted, most likely by us, wherever it was.
bool has_long_turns(const process::Schedule& schedule) {
  constexpr std::chrono::milliseconds kLongTurn(1);
  return schedule.cpu >= schedule.turns * kLongTurn;
}

void follow_frame_pointers(BriefStop& stop, std::span<const std::byte> copy) {
  const process::StackMemory stack(stack_pointer(stop.registers), {copy.begin(), copy.end()});
  std::uint64_t fp = stop.chain_start = stack.leave_by_frame_pointers(frame_pointer(stop.registers)).first;
  for (std::uint64_t& return_address : stop.chain) {
    std::pair<std::uint64_t, std::uint64_t> record;
    if (fp == 0 || !process::read_object(stop.tid, fp, record)) return;
    std::tie(fp, return_address) = record;
  }
}

}  // namespace

BriefStop stop_briefly(const StopRequest& request, std::span<std::byte> stack, std::span<protocol::ScriptFrame> script,
                       std::atomic<bool>& is_needed) {
  using Outcome = BriefStop::Outcome;
  BriefStop stop{.tid = request.tid, .uncounted_turns = request.uncounted_turns};
  if (!outside::can_restart_calls()) return {.tid = request.tid, .outcome = Outcome::kRefused};
  const std::string folder = process::task_folder(request.pid, request.tid);
  process::ScheduleFile schedule(folder);
  if (!is_runnable(folder) || !schedule.read()) return stop;
  TracedThread thread(request.tid);
  if (thread.was_refused() && is_runnable(folder)) stop.outcome = Outcome::kRefused;
  if (!thread.is_traced()) return stop;

  // A thread is on a core if it has been given one more often than it has left one. That is soon out of date, so this
  // comes last, and the second file is open already.
  process::ProcFile status(folder + "status");
  char buffer[8192];
  const std::uint64_t switches = process::count_switches(status.read(buffer));
  const process::Schedule before = schedule.read().value_or(process::Schedule{});
  const Nanoseconds asked_at = monotonic_now();
  thread.stop();
  const auto shortfall = static_cast<std::int64_t>(switches - before.turns);
  stop.uncounted_turns = std::max(stop.uncounted_turns, shortfall);
  const bool is_on_core = shortfall < stop.uncounted_turns;

  stop.outcome = Outcome::kFutile;
  const std::optional<outside::StoppedThread>& state = thread.state();
  if (!state) return stop;
  stop.time = monotonic_now();
  stop.call = state->call.number;
  const process::Schedule after = schedule.read().value_or(before);
  stop.lost_core = is_on_core && after.turns != before.turns;
  if (after.turns == before.turns || ((is_on_core || has_long_turns(after)) && !thread.was_waiting())) {
    stop.outcome = Outcome::kAtWork;
  } else if (stop.call < 0) {
    stop.outcome = Outcome::kPreempted;
  }
  if (stop.outcome != Outcome::kFutile) {
    stop.registers = state->registers;
    stop.stack_size = process::read_memory(request.tid, stack_pointer(stop.registers),
                                           stack.first(std::min(request.stack_bytes, stack.size())));
    if (request.wants_chain) follow_frame_pointers(stop, stack.first(stop.stack_size));
    stop.script_frames = request.script.read(script);
  }
  thread.mend_call(is_needed);
  // The kernel's total is out of date while the thread runs.
  if (stop.call >= 0)
    stop.cpu_in_call = std::min(schedule.read().value_or(after).cpu - before.cpu, monotonic_now() - asked_at);
  return stop;
}

}  // namespace causal::wallclock
