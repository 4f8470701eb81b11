// What a program needs to measure a real gain: steps that can be shortened, and a clock for units and requests.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string_view>
#include <thread>
#include <vector>

#include "causal.h"

namespace shapes {

using Clock = std::chrono::steady_clock;

inline std::string_view shortened_step;
inline std::atomic<long> shortened_by{0};
inline std::mutex tally_mutex;
inline std::vector<Clock::time_point> unit_ends;
inline std::vector<double> latencies;
inline bool is_tallying = false;

[[gnu::noinline]] inline long size_of(std::string_view step, long size) {
  return step == shortened_step ? size * (100 - shortened_by) / 100 : size;
}

/// Through Coz's counter, so that one binary serves both profilers.
inline void unit_done() {
  static auto* const find =
      reinterpret_cast<std::atomic<long>* (*)(int, const char*)>(dlsym(RTLD_DEFAULT, "_coz_get_counter"));
  static std::atomic<long>* const counter = find == nullptr ? nullptr : find(1, "unit");
  if (counter != nullptr) ++*counter;
  if (!is_tallying) return;
  const std::lock_guard lock(tally_mutex);
  unit_ends.push_back(Clock::now());
}

inline void request_done(Clock::time_point began) {
  if (!is_tallying) return;
  const std::lock_guard lock(tally_mutex);
  latencies.push_back(std::chrono::duration<double>(Clock::now() - began).count());
}

template <class Step>
void keep_doing(Step step) {
  std::thread([step]() mutable {
    for (;;) step();
  }).detach();
}

/// Switches the real speedup on and off, so that both sides see the same machine. Prints a line for each stretch:
/// the speedup, the seconds for a unit, and the latencies.
inline void alternate(double seconds, long speedup) {
  using namespace std::chrono_literals;
  const auto end = Clock::now() + std::chrono::duration<double>(seconds);
  for (int stretch = 0; Clock::now() < end; ++stretch) {
    shortened_by = (stretch + 1) / 2 % 2 == 0 ? 0 : speedup;
    std::this_thread::sleep_for(15ms);
    std::unique_lock lock(tally_mutex);
    unit_ends.clear();
    latencies.clear();
    while (unit_ends.size() < 3) {
      lock.unlock();
      std::this_thread::sleep_for(45ms);
      lock.lock();
    }
    const std::chrono::duration<double> span = unit_ends.back() - unit_ends.front();
    std::printf("%ld %g", shortened_by.load(), span.count() / static_cast<double>(unit_ends.size() - 1));
    for (const double latency : latencies) std::printf(" %g", latency);
    std::printf("\n");
  }
}

/// The whole of `main`, for the command line `PROGRAM SECONDS [STEP SPEEDUP]`. `start` starts the threads.
inline int run(int argc, char** argv, void (*start)()) {
  if (argc < 2) return 2;
  is_tallying = argc > 3;
  if (is_tallying) shortened_step = argv[2];
  start();
  if (is_tallying) {
    alternate(std::atof(argv[1]), std::atol(argv[3]));
  } else {
    std::this_thread::sleep_for(std::chrono::duration<double>(std::atof(argv[1])));
  }
  std::fflush(stdout);
  _exit(0);  // The threads still use the static objects.
}

}  // namespace shapes

/// Runs the statement that follows `count` times, or fewer when the step is really sped up.
#define STEP(name, count) for (long left = shapes::size_of(#name, count); left > 0; --left)

/// About `microseconds` of arithmetic, all on the line that names it.
#define SPIN(name, microseconds)                                                         \
  for (long left = shapes::size_of(#name, (microseconds)*500L), x = 3; left > 0; --left) \
  asm volatile("" : "+r"(x = (x ^ left) * 77 & 0xffffff))
