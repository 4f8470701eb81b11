// A small machine that runs a task graph in steps of simulated time, really sped up or through the ledger.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "libcausal/protocol/ledger.h"

namespace causal::simulation {

using protocol::Nanos;

struct Task {
  Nanos length = 0;
  bool in_target = false;
  bool is_sleep = false;
  std::vector<std::size_t> after;  ///< Earlier tasks that must end first.
};

/// Each task is a thread. A free core takes the one that has been ready for longest, and keeps it to its end.
class Machine {
 public:
  static constexpr Nanos kStep = 5 * protocol::kMicrosecond;

  Machine(std::vector<Task> tasks, unsigned cores) : tasks_(std::move(tasks)), cores_(cores) {}

  [[nodiscard]] Nanos real_time(double speedup) const {
    std::vector<Task> faster = tasks_;
    for (Task& task : faster) task.length -= task.in_target ? static_cast<Nanos>(speedup * task.length) : 0;
    return Run(faster, cores_, 0, kStep).finish();
  }

  /// Running threads settle once every `tick`.
  [[nodiscard]] Nanos virtual_time(double speedup, Nanos tick) const {
    return Run(tasks_, cores_, speedup, tick).finish();
  }

 private:
  class Run {
   public:
    Run(const std::vector<Task>& tasks, unsigned cores, double speedup, Nanos tick)
        : tasks_(tasks), threads_(tasks.size()), on_core_(cores, kIdle), speedup_(speedup), tick_(tick) {}

    Nanos finish() {
      for (; !std::ranges::all_of(threads_, [](const Thread& thread) { return thread.state == kDone; });
           now_ += kStep) {
        for (std::size_t id = 0; id < tasks_.size(); ++id) release(id);
        for (unsigned core = 0; core < on_core_.size(); ++core) run(core);
        for (std::size_t id = 0; id < tasks_.size(); ++id) sleep(id);
      }
      return now_ - kStep - ledger_->delay_at(now_);
    }

   private:
    enum State { kBlocked, kReady, kRunning, kAsleep, kDone };
    static constexpr std::size_t kIdle = SIZE_MAX;

    struct Thread {
      State state = kBlocked;
      Nanos paid = 0;
      Nanos done = 0;
      Nanos unsettled = 0;
      bool is_paying = false;
    };

    [[nodiscard]] double rate_of(std::size_t id) const { return tasks_[id].in_target ? speedup_ : 0; }

    void release(std::size_t id) {
      Thread& thread = threads_[id];
      const auto has_ended = [&](std::size_t earlier) { return threads_[earlier].state == kDone; };
      if (thread.state != kBlocked || !std::ranges::all_of(tasks_[id].after, has_ended)) return;
      thread.state = tasks_[id].is_sleep ? kAsleep : kReady;
      if (thread.state == kReady) return ready_.push_back(id);
      thread.paid = ledger_->delay_at(now_);
      ledger_->forecast(slot_of(id), thread.paid, now_, now_ + tasks_[id].length, rate_of(id));
    }

    static unsigned slot_of(std::size_t id) { return id % protocol::Ledger::kForecasts; }

    void settle(std::size_t id, protocol::Stretch stretch) {
      Thread& thread = threads_[id];
      stretch.now = now_;
      ledger_->withdraw(slot_of(id));
      thread.is_paying = ledger_->settle(thread.paid, stretch).total >= kStep;
      thread.unsettled = 0;
      if (thread.is_paying) return;
      ledger_->forecast(slot_of(id), thread.paid, now_, now_ + tick_, rate_of(id));
    }

    void run(unsigned core) {
      if (const std::size_t id = on_core_[core]; id != kIdle) {
        Thread& thread = threads_[id];
        if (thread.is_paying) {
          settle(id, {.core = core, .on_cpu = kStep, .paused = kStep});
        } else {
          thread.done += kStep;
          thread.unsettled += kStep;
          if (thread.unsettled >= tick_ || thread.done >= tasks_[id].length) {
            settle(id, {.core = core,
                        .on_cpu = thread.unsettled,
                        .credit = static_cast<Nanos>(rate_of(id) * thread.unsettled)});
          }
        }
        if (thread.done < tasks_[id].length || thread.is_paying) return;
        end(id);
        on_core_[core] = kIdle;
      }
      if (ready_.empty()) return;
      const std::size_t id = on_core_[core] = ready_.front();
      ready_.pop_front();
      threads_[id].state = kRunning;
      settle(id, {.core = core, .excused = now_});
    }

    /// A sleep holds no core, so each has a spare one of the ledger's.
    void sleep(std::size_t id) {
      Thread& thread = threads_[id];
      if (thread.state != kAsleep || (thread.done += kStep) <= tasks_[id].length) return;
      protocol::Stretch stretch{.core = static_cast<unsigned>(on_core_.size() + id)};
      (thread.is_paying ? stretch.excused : stretch.wait_credit) =
          thread.is_paying ? kStep : static_cast<Nanos>(rate_of(id) * tasks_[id].length);
      settle(id, stretch);
      if (!thread.is_paying) end(id);
    }

    void end(std::size_t id) {
      ledger_->withdraw(slot_of(id));
      threads_[id].state = kDone;
    }

    const std::vector<Task>& tasks_;
    std::vector<Thread> threads_;
    std::vector<std::size_t> on_core_;
    std::deque<std::size_t> ready_;
    std::unique_ptr<protocol::Ledger> ledger_ = std::make_unique<protocol::Ledger>();
    double speedup_;
    Nanos tick_;
    Nanos now_ = 0;
  };

  std::vector<Task> tasks_;
  unsigned cores_;
};

}  // namespace causal::simulation
