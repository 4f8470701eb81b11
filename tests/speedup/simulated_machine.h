// A machine in simulated time, whose threads run the very policy that ships.
//
// It has cores, a run queue with preemption, ticks that sample and cost time, and wakes that take time. Programs are
// plain code, with each thread on a fiber of its own.
#pragma once

#include <ucontext.h>

#include <deque>
#include <functional>
#include <memory>
#include <queue>
#include <random>
#include <vector>

#include "libcausal/speedup/paces.h"
#include "libcausal/speedup/thread_clock.h"

namespace causal::speedup::simulation {

class Machine;
struct Thread;

/// A line of a simulated program.
using Line = CodeAddress;
constexpr Line kTarget = 1;
constexpr Line kOther = 2;

/// Threads that wait for one thing, as at a futex.
struct Waiters {
  std::deque<Thread*> threads;
  Nanos stamp = 0;
};

struct SimulatedHost {
  Thread* thread;

  [[nodiscard]] Nanos now() const;
  [[nodiscard]] Nanos cpu_time() const;
  static Nanos time_waited_for_core() { return 0; }
  static Nanos sampling_period();
  [[nodiscard]] std::uint64_t random() const;
  [[nodiscard]] Nanos spin(Nanos held, Nanos time) const;
  void sleep_for(Nanos time) const;
  [[nodiscard]] bool ask_for_tick(Nanos time) const;
  void cancel_tick() const;
  [[nodiscard]] protocol::Experiment experiment(Nanos time) const;
  static std::uint64_t target() { return 1; }
  static bool in_target(Stack stack, WaitKind /*wait*/) { return !stack.empty() && stack.front() == kTarget; }
  [[nodiscard]] protocol::CommonShares& common_shares() const;
  [[nodiscard]] protocol::ThreadTotals& totals() const;
  static std::optional<std::int64_t> requests_in_flight() { return std::nullopt; }
  static void correct_flight_time(Nanos /*time*/) {}
  [[nodiscard]] Stack call_stack() const;
  [[nodiscard]] Wait wait_since(Nanos time) const;
  [[nodiscard]] Nanos woken_at() const;
  void stamp_wake(Nanos time) const;
  static bool sample_call(Nanos /*time*/, Wait /*wait*/) { return false; }
  [[nodiscard]] std::atomic<Nanos>& core_left_at() const;
};

struct Thread {
  Machine* machine;
  std::function<void()> body;
  ucontext_t context;
  std::vector<char> stack;
  std::size_t core;
  Nanos cpu;
  std::uint64_t turn;  ///< Tells an event that is still meant from one that is not.
  Nanos fine_tick_due;
  Line line;
  Waiters* object;  ///< Of its call.
  Wait wait;
  protocol::ThreadTotals totals;
  ThreadClock<SimulatedHost> clock;
};

class Machine {
 public:
  static constexpr Nanos kFineTickCost = 8 * kMicrosecond;

  /// The target really takes `target_time` times as long, and the threads stretch by `pace`.
  Machine(std::size_t cores, double target_time, const Pace& pace, std::uint64_t seed);

  [[nodiscard]] std::size_t cores() const { return cores_.size(); }
  /// A thread that does `step` for ever. The step must keep nothing on its stack that has a destructor.
  void spawn(const std::function<void()>& step);
  /// The virtual time for a unit, over about `time` of it.
  double time_per_unit(Nanos time);

  // For the threads. `site` tells the places in a program apart.
  void compute(Line line, Nanos time);
  void sleep(Line line, Nanos time);
  /// For an interpreter's lock that is let go after `held` of real time. Returns the thread's forced turns so far.
  Nanos await_turn(Waiters& waiters, Nanos timeout, Nanos held);
  /// With no call.
  void spin_until(const std::function<bool()>& is_free);
  void unit_done();
  /// A wrapped call that needs no kernel.
  void pass(std::uint64_t site) { current_->clock.pass(site); }
  /// Sleeps unless `is_free()` holds once the thread has paused.
  void wait(std::uint64_t site, Waiters& waiters, const std::function<bool()>& is_free);
  /// Does `change` once the thread has paused, and wakes `count` threads.
  void wake(std::uint64_t site, Waiters& waiters, std::size_t count, const std::function<void()>& change);

 private:
  friend struct SimulatedHost;

  struct Event {
    Nanos time;
    std::uint64_t order;
    Thread* thread;
    std::uint64_t turn;
    bool needs_core;

    bool operator<(const Event& other) const { return std::pair(time, order) > std::pair(other.time, other.order); }
  };

  struct Core {
    std::atomic<Nanos> left_at;
  };

  static void enter_fiber(unsigned high, unsigned low);
  void schedule(Thread& thread, Nanos time, bool needs_core);
  void place(Thread& thread, Nanos latency);
  void run_until(Nanos time);
  void suspend();
  void leave_core();
  Nanos hold_until(Nanos time);
  bool yield_at_tick();
  void run_in_kernel(Nanos time);
  Nanos run_in_program(Nanos time, bool spins);
  Nanos duration_of(Line line, Nanos time);

  double target_time_;
  protocol::Experiment experiment_;
  std::mt19937_64 random_;
  std::vector<Core> cores_;
  std::vector<std::size_t> idle_cores_;
  std::deque<Thread*> run_queue_;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::unique_ptr<protocol::CommonShares> shares_ = std::make_unique<protocol::CommonShares>();
  std::priority_queue<Event> events_;
  std::uint64_t next_order_ = 0;
  Nanos now_ = protocol::kSecond;
  Thread* current_ = nullptr;
  ucontext_t scheduler_{};
  std::uint64_t units_ = 0;
  Nanos last_unit_ = 0;
};

}  // namespace causal::speedup::simulation
