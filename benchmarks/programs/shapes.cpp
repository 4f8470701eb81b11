// shapes SHAPE SECONDS [STEP SPEEDUP]: programs of many shapes, whose steps can be made faster for real.
// flags: -fopenmp
#include "shapes.h"

#include <arpa/inet.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <barrier>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <map>
#include <semaphore>
#include <shared_mutex>

namespace shapes {
namespace {

/// A dispatcher prepares a batch alone, then six workers share its tasks.
void pool() {
  static std::mutex mutex;
  static std::condition_variable has_task;
  static std::condition_variable is_done;
  static int waiting = 0;
  static int unfinished = 0;
  for (int worker = 0; worker < 6; ++worker) {
    keep_doing([] {
      std::unique_lock lock(mutex);
      has_task.wait(lock, [] { return waiting > 0; });
      --waiting;
      lock.unlock();
      SPIN(task, 350);
      lock.lock();
      if (--unfinished == 0) is_done.notify_one();
    });
  }
  keep_doing([] {
    SPIN(dispatch, 1200);
    std::unique_lock lock(mutex);
    waiting = unfinished = 12;
    has_task.notify_all();
    is_done.wait(lock, [] { return unfinished == 0; });
    unit_done();
  });
}

/// A new thread for each half of the work.
void futures() {
  static constexpr auto half = [] { SPIN(asynchronous, 2400); };
  keep_doing([] {
    auto other_half = std::async(std::launch::async, half);
    SPIN(meanwhile, 1500);
    other_half.get();
    unit_done();
  });
}

/// Six threads that never wait, so each is preempted again and again.
void crowd() {
  for (int worker = 0; worker < 6; ++worker) {
    keep_doing([] {
      SPIN(decode, 700);
      SPIN(encode, 400);
      unit_done();
    });
  }
}

void openmp() {
  keep_doing([] {
    SPIN(sequential, 150);
#pragma omp parallel for num_threads(2)
    for (int part = 0; part < 2; ++part) {
      if (part == 1) SPIN(uneven, 300);
      SPIN(parallel, 200);
    }
    unit_done();
  });
}

void tcp() {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(listener, generic, size) != 0 || listen(listener, 1) != 0 || getsockname(listener, generic, &size) != 0 ||
      connect(client, generic, size) != 0) {
    std::abort();
  }
  keep_doing([server = accept(listener, nullptr, nullptr), byte = '\0']() mutable {
    pollfd readable{server, POLLIN};
    if (poll(&readable, 1, 1000) == 1 && recv(server, &byte, 1, 0) == 1) {
      SPIN(answer, 500);
      send(server, &byte, 1, 0);
    }
  });
  keep_doing([client, byte = '\0']() mutable {
    send(client, &byte, 1, 0);
    SPIN(overlap, 200);
    recv(client, &byte, 1, 0);
    SPIN(digest, 300);
    unit_done();
  });
}

void faults() {
  constexpr long kPage = 4096;
  constexpr long kPages = 400;
  auto* const memory =
      static_cast<char*>(mmap(nullptr, (kPages + 1) * kPage, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  keep_doing([memory] {
    STEP(touch, kPages) memory[left * kPage] = 1, madvise(memory + left * kPage, kPage, MADV_DONTNEED);
    SPIN(use, 1000);
    unit_done();
  });
}

void library() {
  keep_doing([] {
    char text[400];
    STEP(format, 1000) std::snprintf(text, sizeof text, "%.40g %e", 1.0 / static_cast<double>(left), 1e200);
    SPIN(store, 900);
    unit_done();
  });
}

/// A sleep stands for a remote call, beside a thread that computes. They meet at a C++20 barrier.
void remote() {
  static std::barrier meeting(2);
  keep_doing([] {
    usleep(size_of("call", 4000));
    meeting.arrive_and_wait();
    unit_done();
  });
  keep_doing([] {
    SPIN(beside, 1500);
    meeting.arrive_and_wait();
  });
}

void readers() {
  static std::shared_mutex table;
  static std::barrier meeting(2);
  keep_doing([] {
    std::unique_lock writing(table);
    SPIN(update, 900);
    writing.unlock();
    meeting.arrive_and_wait();
    unit_done();
  });
  keep_doing([] {
    SPIN(prepare, 200);
    std::shared_lock reading(table);
    SPIN(look_up, 700);
    reading.unlock();
    meeting.arrive_and_wait();
  });
}

/// Two threads take one mutex tens of thousands of times a second.
void cache() {
  static std::mutex mutex;
  for (int worker = 0; worker < 2; ++worker) {
    keep_doing([] {
      SPIN(find_key, 45);
      const std::lock_guard lock(mutex);
      SPIN(change_entry, 10);
      unit_done();
    });
  }
}

/// Four threads want one mutex for half of their time, in turns that are as short as a wake.
void convoy() {
  static std::mutex mutex;
  for (int worker = 0; worker < 4; ++worker) {
    keep_doing([] {
      SPIN(prepare_entry, 20);
      const std::lock_guard lock(mutex);
      SPIN(append_entry, 20);
      unit_done();
    });
  }
}

/// Small items pass through a short queue, whose reader sleeps for nearly each.
void handoffs() {
  static std::mutex mutex;
  static std::condition_variable has_room;
  static std::condition_variable has_item;
  static int items = 0;
  keep_doing([] {
    SPIN(make_item, 40);
    std::unique_lock lock(mutex);
    has_room.wait(lock, [] { return items < 4; });
    ++items;
    has_item.notify_one();
  });
  keep_doing([] {
    std::unique_lock lock(mutex);
    has_item.wait(lock, [] { return items > 0; });
    --items;
    has_room.notify_one();
    lock.unlock();
    SPIN(take_item, 15);
    unit_done();
  });
}

/// One request in sixteen takes a slow path, which is all of the 99th percentile and little of the median.
void requests() {
  static std::binary_semaphore asked(0);
  static std::binary_semaphore answered(0);
  static long id = 0;
  static Clock::time_point began;
  keep_doing([] {
    began = Clock::now();
    CAUSAL_BEGIN_ID("request", ++id);
    asked.release();
    answered.acquire();
  });
  keep_doing([] {
    asked.acquire();
    SPIN(usual, 250);
    if (id % 16 == 0) SPIN(rare, 3000);
    CAUSAL_END_ID("request", id);
    request_done(began);
    unit_done();
    answered.release();
  });
}

}  // namespace
}  // namespace shapes

int main(int argc, char** argv) {
  using namespace shapes;
  const std::map<std::string_view, void (*)()> all = {
      {"pool", pool},     {"crowd", crowd},     {"futures", futures},  {"openmp", openmp},   {"tcp", tcp},
      {"faults", faults}, {"library", library}, {"remote", remote},    {"readers", readers}, {"requests", requests},
      {"cache", cache},   {"convoy", convoy},   {"handoffs", handoffs}};
  return argc > 1 && all.contains(argv[1]) ? run(argc - 1, argv + 1, all.at(argv[1])) : 2;
}
