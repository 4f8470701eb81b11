#include "wallclock/sampler/thread_watch.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "libcausal/profile/process_names.h"
#include "offcpu/futex_wait.h"

namespace causal::wallclock {

void ThreadWatch::Shared::read_command(int pid, int parent) {
  const std::string line = process::read_whole(process::process_folder(pid) + "cmdline");
  processes.observe(pid, parent, std::string_view(line).substr(0, protocol::kMaxCommandBytes));
}

ThreadWatch::ThreadWatch(const WatchedThread& thread, Shared& shared)
    : thread_(thread),
      shared_(shared),
      timeline_(shared.tracker.add(thread.metered.pid, thread.metered.tid, thread.id)),
      meter_(thread.metered),
      probe_(thread.metered.pid, thread.metered.tid, [&shared](int tid) { return shared.tracker.is_live(tid); }),
      name_file_(process::task_folder(thread.metered.pid, thread.metered.tid) + "comm"),
      seen_at_(thread.metered.since),
      changed_at_(seen_at_),
      settled_at_(seen_at_) {
  if (thread.slot != nullptr) return;
  const int pid = thread.metered.pid;
  const int tid = thread.metered.tid;
  cpu_.emplace(pid, tid, meter_.schedule().cpu, timeline_, shared.cpu);
  std::string& name = shared.profile.threads[thread.id].name;
  kernel_name_ = name;
  name = script_name_.choose(shared.cpu.unwinder.interpreter_in(pid, tid), pid, tid, kernel_name_);
}

void ThreadWatch::rebind(ThreadId id, protocol::ThreadSlot* slot) {
  if (id == thread_.id && slot == thread_.slot) return;
  if (slot != thread_.slot) {
    thread_.slot = slot;
    cpu_.reset();
  }
  take_id(id);
}

void ThreadWatch::take_id(ThreadId id) {
  if (id == thread_.id) return;
  // An entry that was only standing in for the runtime's gets nothing.
  const std::vector<Thread>& threads = shared_.profile.threads;
  const bool is_same = threads[id].name == threads[thread_.id].name &&
                       command_line(shared_.profile, id) == command_line(shared_.profile, thread_.id);
  if (!is_same && seen_at_ > settled_at_) settle();
  thread_.id = id;
  shared_.tracker.set_id(thread_.metered.tid, id);
}

void ThreadWatch::follow_name() {
  named_at_ = seen_at_;
  char buffer[64];
  std::string_view name = name_file_.read(buffer);
  if (name.ends_with('\n')) name.remove_suffix(1);
  if (name.empty()) return;
  std::vector<Thread>& threads = shared_.profile.threads;
  const int pid = thread_.metered.pid;
  const int tid = thread_.metered.tid;
  if (tid == pid && name != kernel_name_) shared_.read_command(pid, 0);
  kernel_name_ = name;
  const std::string chosen = script_name_.choose(shared_.cpu.unwinder.interpreter_in(pid, tid), pid, tid, kernel_name_);
  take_id(names_.follow(threads, thread_.id, chosen, shared_.processes.entry_of(pid)));
  take_id(names_.rename(threads, thread_.id, chosen, meter_.schedule().cpu));
}

ThreadWatch::Seen ThreadWatch::glimpse() {
  if (!meter_.poll()) return seen_ = Seen::kGone;
  if (timeline_.open_block() != nullptr && meter_.schedule() == blocked_schedule_) return seen_ = Seen::kUnchanged;
  const ThreadProbe::State state = state_ = probe_.look();
  blocked_schedule_ =
      state == ThreadProbe::State::kRunning ? process::Schedule{.cpu = Nanoseconds::min()} : meter_.schedule();
  if (state == ThreadProbe::State::kEnded) return seen_ = Seen::kGone;
  if (thread_.slot != nullptr) wrapped_call_ = {thread_.slot->wait_kind, thread_.slot->wait_object};
  if (thread_.slot != nullptr && wrapped_call_.first != protocol::WaitKind::kNone) thread_.slot->report_waker = true;
  if (state == ThreadProbe::State::kRunning) return seen_ = Seen::kRunning;
  return seen_ = state == ThreadProbe::State::kHidden ? Seen::kHidden : Seen::kBlocked;
}

void ThreadWatch::study(Nanoseconds now, Nanoseconds reach) {
  if (seen_ == Seen::kGone) return;
  const Nanoseconds gap = std::clamp(now - std::exchange(seen_at_, now), Nanoseconds{}, reach);
  if (seen_ == Seen::kUnchanged) {
    const offcpu::Wait& wait = timeline_.open_block()->wait;
    const bool may_change_hands = wait.kind == Activity::kLock && wait.object != 0;
    const int holder = wait.kind == Activity::kInterpreterLock ? holder_of_interpreter_lock(wait.object).value_or(0)
                       : may_change_hands                      ? lock_holder(probe_.call(), probe_)
                                                               : wait.holder;
    timeline_.saw_unchanged(now, holder);
    return;
  }
  changed_at_ = now;
  const std::optional<offcpu::Wait> wait = seen_ == Seen::kRunning ? wait_being_left() : read_wait();
  if (wait) {
    shared_.tracker.saw_blocked(thread_.metered.tid, now, gap, *wait);
  } else {
    timeline_.saw_running(gap);
  }
  if (!cpu_) return;
  cpu_->note_cpu(meter_.schedule().cpu, seen_ == Seen::kRunning);
  if (now - named_at_ >= ThreadNames::kPeriod || meter_.schedule().cpu < ThreadNames::kPeriod) follow_name();
}

std::optional<offcpu::Wait> ThreadWatch::read_wait() {
  constexpr std::size_t kCallsToRemember = 32;
  if (state_ == ThreadProbe::State::kIdleWorker || state_ == ThreadProbe::State::kBusyWorker) {
    const bool is_idle = state_ == ThreadProbe::State::kIdleWorker;
    return offcpu::Wait{.stack = offcpu::placeholder_stack(shared_.profile.stacks, "[io_uring worker]"),
                        .kind = is_idle ? Activity::kOtherWait : Activity::kDisk,
                        .listening = is_idle};
  }
  const bool is_wrapped = wrapped_call_.first != protocol::WaitKind::kNone;
  const std::optional<StackId> stack = seen_ == Seen::kHidden ? std::nullopt : read_stack();
  if (seen_ == Seen::kHidden) {
    shared_.was_refused = true;
    return offcpu::Wait{.stack = offcpu::placeholder_stack(shared_.profile.stacks, "[blocked, stack not readable]"),
                        .waker_expected = is_wrapped,
                        .untraced = !is_wrapped};
  }
  if (!stack) return std::nullopt;
  offcpu::Wait wait = classify_wait(probe_.call(), shared_.profile.stacks, *stack, probe_, post_);
  if (const std::optional<int> holder = holder_of_interpreter_lock(wait.object)) {
    wait = {.stack = *stack,
            .kind = Activity::kInterpreterLock,
            .holder = *holder,
            .object = wait.object,
            .has_deadline = wait.has_deadline};
  }
  // The runtime takes the last write to any descriptor for what ended a poll, which is no guide to who sent a signal.
  const bool awaits_signal = wait.kind == Activity::kCondition && wait.object == 0;
  wait.waker_expected = is_wrapped && !awaits_signal && wait.kind != Activity::kDisk && wait.kind != Activity::kSleep &&
                        wait.kind != Activity::kPageFault;
  wait.untraced = !is_wrapped;
  if (wrapped_waits_.size() == kCallsToRemember) wrapped_waits_.clear();
  if (is_wrapped) wrapped_waits_[wrapped_call_] = wait;
  return wait;
}

std::optional<int> ThreadWatch::holder_of_interpreter_lock(std::uint64_t futex) {
  const int pid = thread_.metered.pid;
  const int tid = thread_.metered.tid;
  process::Interpreter* const interpreter = futex == 0 ? nullptr : shared_.cpu.unwinder.interpreter_in(pid, tid);
  return interpreter == nullptr ? std::nullopt : interpreter->holder_of_own_lock(pid, tid, futex);
}

std::optional<StackId> ThreadWatch::read_stack() {
  constexpr std::size_t kStacksToRemember = 256;
  const offcpu::BlockedCall& call = probe_.call();
  const int tid = thread_.metered.tid;
  process::StackMemory memory(tid, call.sp, stack_bytes_);
  if (std::uint64_t word = 0; !memory(call.sp, word) && (errno == EPERM || errno == ENOSYS)) {
    seen_ = Seen::kHidden;
    return std::nullopt;
  }
  protocol::ScriptFrame script[protocol::kMaxFrames];
  const std::size_t script_frames = shared_.cpu.unwinder.script_reader(thread_.metered.pid, tid).read(script);
  // A thread that has had another turn may have changed its stack under us. To drop the glimpse would shortchange
  // brief waits, and the same call at the same depth has seldom come another way.
  if (!meter_.poll() || meter_.schedule().turns != blocked_schedule_.turns) {
    const auto recent = recent_stacks_.find({call.sp, call.pc});
    return recent == recent_stacks_.end() ? std::nullopt : std::optional(recent->second);
  }
  blocked_schedule_ = meter_.schedule();

  // The pc is past the instruction that entered the kernel, or at the one that faulted.
  const unwind::Registers registers{.pc = call.pc, .sp = call.sp, .pc_is_exact = call.number < 0};
  const StackId stack =
      shared_.cpu.unwinder.unwind(thread_.metered.pid, tid, registers, memory, {script, script_frames});
  stack_bytes_ = std::max(memory.used(), stack_bytes_ / 2);
  if (recent_stacks_.size() == kStacksToRemember) recent_stacks_.clear();
  return recent_stacks_[{call.sp, call.pc}] = stack;
}

/// Waking a thread on an idle core can take 100 us in a virtual machine. The counters call that blocked time and /proc
/// calls it running, so brief waits that another core ends would lose their share to the others.
std::optional<offcpu::Wait> ThreadWatch::wait_being_left() const {
  const auto known = wrapped_waits_.find(wrapped_call_);
  return seldom_works_in_calls_ && known != wrapped_waits_.end() ? std::optional(known->second) : std::nullopt;
}

Usage ThreadWatch::take_usage(Nanoseconds time) {
  return seen_ != Seen::kRunning && timeline_.open_block() != nullptr ? meter_.take_blocked(time) : meter_.take(time);
}

void ThreadWatch::settle() { account(take_usage(seen_at_), false); }

void ThreadWatch::end(Nanoseconds time, const protocol::ThreadEnd* totals) {
  time = std::max(time, settled_at_);
  if (totals != nullptr) timeline_.saw_running(std::max(time - seen_at_, Nanoseconds{}));
  account(totals != nullptr ? meter_.take(time, *totals) : take_usage(time), true);
  shared_.tracker.end(thread_.metered.tid, time);
}

/// The runtime falls silent in a thread that becomes a static program, or that blocks its signal behind our back.
void ThreadWatch::choose_cpu_source(const Usage& usage) {
  const Nanoseconds silence = std::max<Nanoseconds>(std::chrono::milliseconds(100), 4 * shared_.cpu.period);
  silent_cpu_ = timeline_.was_on_cpu_since(settled_at_) ? Nanoseconds{} : silent_cpu_ + usage.user;
  if (cpu_ || silent_cpu_ < silence) return;
  shared_.cpu.unwinder.code_changed(thread_.metered.pid);
  cpu_.emplace(thread_.metered.pid, thread_.metered.tid, meter_.schedule().cpu, timeline_, shared_.cpu);
}

void ThreadWatch::saw_on_cpu(const offcpu::CpuPoint& point) {
  cpu_.reset();
  timeline_.saw_on_cpu(point);
}

void ThreadWatch::account(Usage usage, bool is_last) {
  usage.thread = thread_.id;
  choose_cpu_source(usage);
  seldom_works_in_calls_ = 8 * usage.kernel < usage.blocked;
  settled_at_ = usage.time;
  shared_.usage.push_back(usage);
  Profile& profile = shared_.profile;
  if (cpu_) cpu_->weigher().settle(usage, is_last, profile.stacks, profile.samples);
  for (Sample& sample : timeline_.settle(usage)) {
    sample.thread = thread_.id;
    profile.samples.push_back(sample);
  }
}

}  // namespace causal::wallclock
