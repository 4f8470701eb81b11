// known_gains SHAPE: endless programs whose gains follow from the lengths of their steps.
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <barrier>
#include <chrono>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "causal.h"

using namespace std::chrono_literals;

// About `microseconds` of arithmetic, all on the line that asks for it.
#define WORK(microseconds)                                                        \
  for (unsigned long left = (microseconds)*1000UL, product = 3; left > 0; --left) \
  asm volatile("" : "+r"(product *= product))

namespace {

void repeat_in_thread(auto step) {
  std::thread([step]() mutable {
    for (;;) step();
  }).detach();
}

void barrier() {
  static std::barrier<> meeting(2);
  repeat_in_thread([] {
    WORK(1500);  // the slower side
    meeting.arrive_and_wait();
    CAUSAL_PROGRESS_NAMED("unit");
  });
  repeat_in_thread([] {
    WORK(600);  // the faster side
    meeting.arrive_and_wait();
  });
}

void hot_mutex() {
  static std::timed_mutex mutex;
  for (int thread = 0; thread < 3; ++thread) {
    repeat_in_thread([] {
      WORK(20);
      const std::unique_lock lock(mutex, 10s);
      WORK(150);  // inside the mutex
      CAUSAL_PROGRESS_NAMED("unit");
    });
  }
}

void spin_lock() {
  static std::atomic_flag is_held;
  for (int thread = 0; thread < 2; ++thread) {
    repeat_in_thread([] {
      WORK(100);  // before the spin lock
      while (is_held.test_and_set()) {
      }
      WORK(250);  // inside the spin lock
      is_held.clear();
      CAUSAL_PROGRESS_NAMED("unit");
    });
  }
}

void ring() {
  static io_uring_params parameters{};
  static const long ring = syscall(SYS_io_uring_setup, 1, &parameters);
  if (ring < 0) _exit(3);
  const auto map = [](off_t part) {
    return static_cast<char*>(mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, static_cast<int>(ring), part));
  };
  static char* const queues = map(IORING_OFF_SQ_RING);
  static auto* const entry = reinterpret_cast<io_uring_sqe*>(map(IORING_OFF_SQES));
  repeat_in_thread([] {
    const timespec time{0, 3'000'000};
    *entry = {.opcode = IORING_OP_TIMEOUT, .addr = reinterpret_cast<std::uintptr_t>(&time), .len = 1};
    ++*reinterpret_cast<std::atomic<unsigned>*>(queues + parameters.sq_off.tail);
    syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, nullptr, 0);  // in the ring
    ++*reinterpret_cast<std::atomic<unsigned>*>(queues + parameters.cq_off.head);
    CAUSAL_PROGRESS_NAMED("unit");
  });
}

void schedule() {
  repeat_in_thread([due = std::chrono::steady_clock::now()]() mutable {
    std::this_thread::sleep_until(due += 3ms);
    WORK(1000);  // on the schedule
    CAUSAL_PROGRESS_NAMED("unit");
  });
}

void unseen_wait() {
  repeat_in_thread([] {
    WORK(1000);  // beside the unseen wait
    const timespec time{0, 3'000'000};
    const std::uint64_t no_signals = 0;
    syscall(SYS_rt_sigtimedwait, &no_signals, nullptr, &time, sizeof no_signals);
    CAUSAL_PROGRESS_NAMED("unit");
  });
}

}  // namespace

int main(int /*count*/, char** words) {
  const std::map<std::string, void (*)()> shapes{{"barrier", barrier},     {"hot_mutex", hot_mutex},
                                                 {"spin_lock", spin_lock}, {"ring", ring},
                                                 {"schedule", schedule},   {"unseen_wait", unseen_wait}};
  shapes.at(words[1])();
  pause();
}
