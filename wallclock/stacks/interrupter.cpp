#include "wallclock/stacks/interrupter.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "wallclock/stacks/prompt_wakeups.h"

namespace causal::wallclock {

struct Interrupter::Queue {
  struct Job {
    int pid;
    int tid;
    std::size_t stack_bytes;
  };

  void serve() {
    const PromptWakeups prompt;
    std::unique_lock lock(mutex);
    while (true) {
      has_jobs.wait(lock, [&] { return closing || !jobs.empty(); });
      if (closing) break;
      const Job job = jobs.front();
      jobs.pop_front();
      lock.unlock();
      BriefStop stop = stop_briefly(job.pid, job.tid, job.stack_bytes);
      lock.lock();
      done.push_back(std::move(stop));
      --open_jobs;
    }
    --workers;
    worker_left.notify_one();
  }

  std::mutex mutex;
  std::condition_variable has_jobs;
  std::condition_variable worker_left;
  std::deque<Job> jobs;
  std::vector<BriefStop> done;
  int workers = 0;
  int open_jobs = 0;
  bool closing = false;
};

Interrupter::Interrupter() : queue_(std::make_shared<Queue>()) {}

/// A worker whose thread hangs in the kernel is left behind, and finishes by itself.
Interrupter::~Interrupter() {
  std::unique_lock lock(queue_->mutex);
  queue_->closing = true;
  queue_->has_jobs.notify_all();
  queue_->worker_left.wait_for(lock, std::chrono::seconds(2), [&] { return queue_->workers == 0; });
}

bool Interrupter::request(int pid, int tid, std::size_t stack_bytes) {
  constexpr int kMaxWorkers = 32;
  std::unique_lock lock(queue_->mutex);
  if (queue_->open_jobs == kMaxWorkers) return false;
  if (queue_->open_jobs == queue_->workers) {
    try {
      std::thread([queue = queue_] { queue->serve(); }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++queue_->workers;
  }
  ++queue_->open_jobs;
  queue_->jobs.push_back({pid, tid, stack_bytes});
  lock.unlock();
  queue_->has_jobs.notify_one();
  return true;
}

std::vector<BriefStop> Interrupter::take() {
  const std::lock_guard lock(queue_->mutex);
  return std::exchange(queue_->done, {});
}

}  // namespace causal::wallclock
