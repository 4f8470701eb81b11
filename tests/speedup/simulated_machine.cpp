#include "tests/speedup/simulated_machine.h"

#include <algorithm>

namespace causal::speedup::simulation {
namespace {

constexpr Nanos kSchedulerTick = 4 * kMillisecond;
constexpr Nanos kSystemCall = 2 * kMicrosecond;
constexpr Nanos kWakeLatency = 12 * kMicrosecond;
constexpr std::size_t kStackSize = 64 << 10;
/// Steps vary by this much, so that threads do not stay in step.
constexpr double kJitter = 0.2;

}  // namespace

Nanos SimulatedHost::now() const { return thread->machine->now_; }
Nanos SimulatedHost::cpu_time() const { return thread->cpu; }
Nanos SimulatedHost::sampling_period() { return kSchedulerTick; }
std::uint64_t SimulatedHost::random() const { return thread->machine->random_(); }
void SimulatedHost::cancel_tick() const { thread->fine_tick_due = 0; }
protocol::Experiment SimulatedHost::experiment(Nanos /*time*/) const { return thread->machine->experiment_; }
protocol::CommonShares& SimulatedHost::common_shares() const { return *thread->machine->shares_; }
protocol::ThreadTotals& SimulatedHost::totals() const { return thread->totals; }
Stack SimulatedHost::call_stack() const { return {&thread->line, 1}; }
Wait SimulatedHost::wait_since(Nanos /*time*/) const { return thread->wait; }
Nanos SimulatedHost::woken_at() const { return thread->object->stamp; }
void SimulatedHost::stamp_wake(Nanos time) const { thread->object->stamp = time; }
std::atomic<Nanos>& SimulatedHost::core_left_at() const { return thread->machine->cores_[thread->core].left_at; }

bool SimulatedHost::ask_for_tick(Nanos time) const {
  thread->fine_tick_due = time;
  return true;
}

Nanos SimulatedHost::spin(Nanos /*held*/, Nanos time) const {
  Machine& machine = *thread->machine;
  while (machine.now_ < time) {
    machine.hold_until(time);
    if (const Nanos held = machine.now_; machine.yield_at_tick()) return held;
  }
  return time;
}

void SimulatedHost::sleep_for(Nanos time) const {
  Machine& machine = *thread->machine;
  machine.schedule(*thread, machine.now_ + time + kWakeLatency, true);
  machine.leave_core();
}

Machine::Machine(std::size_t cores, double target_time, const Pace& pace, std::uint64_t seed)
    : target_time_(target_time), experiment_{.epoch = 1, .target = 1, .pace = pace}, random_(seed), cores_(cores) {
  for (std::size_t core = 0; core < cores; ++core) idle_cores_.push_back(core);
}

void Machine::enter_fiber(unsigned high, unsigned low) {
  Thread& thread = *reinterpret_cast<Thread*>(std::uintptr_t{high} << 32 | low);
  thread.clock.start({&thread}, 0, 0, thread.machine->now_, 0);
  for (;;) thread.body();
}

void Machine::spawn(const std::function<void()>& step) {
  Thread& thread = *threads_.emplace_back(std::make_unique<Thread>());
  thread.machine = this;
  thread.body = step;
  thread.stack.resize(kStackSize);
  getcontext(&thread.context);
  thread.context.uc_stack = {.ss_sp = thread.stack.data(), .ss_size = kStackSize};
  const auto address = reinterpret_cast<std::uintptr_t>(&thread);
  makecontext(&thread.context, reinterpret_cast<void (*)()>(enter_fiber), 2, static_cast<unsigned>(address >> 32),
              static_cast<unsigned>(address));
  schedule(thread, now_, true);
}

void Machine::schedule(Thread& thread, Nanos time, bool needs_core) {
  events_.push({time, next_order_++, &thread, ++thread.turn, needs_core});
}

/// As in Linux, it is an idle core that takes time to wake.
void Machine::place(Thread& thread, Nanos latency) {
  if (idle_cores_.empty()) return run_queue_.push_back(&thread);
  thread.core = idle_cores_.back();
  idle_cores_.pop_back();
  schedule(thread, now_ + latency, false);
}

void Machine::run_until(Nanos time) {
  while (!events_.empty() && events_.top().time <= time) {
    const Event event = events_.top();
    events_.pop();
    if (event.turn != event.thread->turn) continue;
    now_ = event.time;
    if (event.needs_core) {
      place(*event.thread, 0);
      continue;
    }
    current_ = event.thread;
    swapcontext(&scheduler_, &current_->context);
  }
}

double Machine::time_per_unit(Nanos time) {
  const double dilation = experiment_.pace.dilation();
  run_until(now_ + times(time / 2, dilation));
  const std::uint64_t units_before = units_;
  const Nanos began = last_unit_;
  run_until(now_ + times(time, dilation));
  return static_cast<double>(last_unit_ - began) / static_cast<double>(units_ - units_before) / dilation;
}

void Machine::suspend() { swapcontext(&current_->context, &scheduler_); }

void Machine::leave_core() {
  if (run_queue_.empty()) {
    idle_cores_.push_back(current_->core);
  } else {
    run_queue_.front()->core = current_->core;
    schedule(*run_queue_.front(), now_, false);
    run_queue_.pop_front();
  }
  suspend();
}

/// Ends early at a tick of the scheduler. Returns the time that it took.
Nanos Machine::hold_until(Nanos time) {
  const Nanos began = now_;
  schedule(*current_, std::min(time, now_ - now_ % kSchedulerTick + kSchedulerTick), false);
  suspend();
  current_->cpu += now_ - began;
  return now_ - began;
}

bool Machine::yield_at_tick() {
  if (now_ % kSchedulerTick != 0 || run_queue_.empty()) return false;
  run_queue_.push_back(current_);
  leave_core();
  return true;
}

void Machine::run_in_kernel(Nanos time) {
  while (time > 0) time -= hold_until(now_ + time), yield_at_tick();
}

/// Runs for `time` at most, and takes the tick that ends it sooner. Returns the time that it ran.
Nanos Machine::run_in_program(Nanos time, bool spins) {
  Thread& thread = *current_;
  const Nanos due = thread.fine_tick_due == 0 ? kNever : std::max(thread.fine_tick_due, now_);
  const Nanos ran = hold_until(std::min(now_ + time, due));
  const bool is_scheduler_tick = ran > 0 && now_ % kSchedulerTick == 0;
  if (is_scheduler_tick) yield_at_tick();
  const Stack stack(&thread.line, 1);
  if (now_ >= due) {
    thread.fine_tick_due = 0;
    run_in_kernel(kFineTickCost);
    thread.clock.on_tick({.time = now_, .stack = stack, .is_fine = true, .spins = spins});
  } else if (is_scheduler_tick && due == kNever) {
    thread.clock.on_tick({.time = now_, .weight = kSchedulerTick, .stack = stack, .spins = spins});
  }
  return ran;
}

Nanos Machine::duration_of(Line line, Nanos time) {
  const double chance = static_cast<double>(random_() % 1000) / 1000;
  return times(time, (1 + kJitter * (chance - 0.5)) * (line == kTarget ? target_time_ : 1));
}

void Machine::compute(Line line, Nanos time) {
  current_->line = line;
  for (Nanos left = duration_of(line, time); left > 0;) left -= run_in_program(left, false);
  current_->line = kOther;
}

void Machine::sleep(Line line, Nanos time) {
  Thread& thread = *current_;
  thread.line = line;
  const Nanos timeout = duration_of(line, time);
  thread.clock.before_call({.site = line});
  for (Nanos left = timeout; left > 0; left = thread.clock.on_timeout(timeout)) SimulatedHost{&thread}.sleep_for(left);
  thread.clock.after_call();
  thread.line = kOther;
}

Nanos Machine::await_turn(Waiters& waiters, Nanos timeout, Nanos held) {
  Thread& thread = *current_;
  thread.object = &waiters;
  thread.clock.before_call({.awaits_turn = true});
  const Nanos end = now_ + held;
  for (Nanos left = timeout; left > 0 && now_ + left < end; left = thread.clock.on_timeout(timeout))
    SimulatedHost{&thread}.sleep_for(left);
  thread.clock.after_call();
  return thread.totals.forced_turns;
}

void Machine::spin_until(const std::function<bool()>& is_free) {
  constexpr Nanos kTimeToLook = 4 * kMicrosecond;
  while (!is_free()) run_in_program(kTimeToLook, true);
}

void Machine::unit_done() {
  ++units_;
  last_unit_ = now_;
}

void Machine::wait(std::uint64_t site, Waiters& waiters, const std::function<bool()>& is_free) {
  Thread& thread = *current_;
  thread.object = &waiters;
  thread.wait = {WaitKind::kLock, false};
  thread.clock.before_call({.site = site});
  if (!is_free()) thread.clock.before_sleep(), run_in_kernel(kSystemCall);
  if (!is_free()) {
    waiters.threads.push_back(&thread);
    leave_core();
    run_in_kernel(kSystemCall);
  }
  thread.clock.after_call();
}

void Machine::wake(std::uint64_t site, Waiters& waiters, std::size_t count, const std::function<void()>& change) {
  Thread& thread = *current_;
  thread.object = &waiters;
  thread.wait = {};
  thread.clock.before_call({.site = site, .wakes = true});
  change();
  for (; count > 0 && !waiters.threads.empty(); --count, waiters.threads.pop_front())
    place(*waiters.threads.front(), kWakeLatency);
  run_in_kernel(kSystemCall);
  thread.clock.after_call();
}

}  // namespace causal::speedup::simulation
