// A job in which a CPU profile misleads. Each batch is indexed on one thread while another fetches and sorts it.
// Hashing for the index takes the most CPU time, but the batch is always waiting for the other thread.
//
//   pipeline [SECONDS]
#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#include "causal.h"

namespace {

using namespace std::chrono_literals;
using Batch = std::vector<std::uint32_t>;

void fetch(Batch& batch, std::minstd_rand& source) {
  std::this_thread::sleep_for(2500us);  // Stands for a call to a remote store.
  std::ranges::generate(batch, std::ref(source));
}

void order(Batch& batch) { std::ranges::sort(batch); }

std::uint64_t index_words(std::uint64_t hash) {
  for (int word = 0; word < 700'000; ++word) hash = (hash ^ (hash >> 29)) * 0x9E3779B97F4A7C15 + 1;
  return hash;
}

}  // namespace

int main(int argc, char** argv) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(argc > 1 ? std::atof(argv[1]) : 10);
  bool is_last = false;
  std::barrier batch_done(2, [&]() noexcept { is_last = std::chrono::steady_clock::now() >= end; });
  std::atomic<std::uint64_t> hash = 0;
  const std::jthread indexer([&] {
    for (; !is_last; batch_done.arrive_and_wait()) hash = index_words(hash);
  });

  Batch batch(16'000);
  std::minstd_rand source;
  long batches = 0;
  for (; !is_last; ++batches) {
    fetch(batch, source);
    order(batch);
    batch_done.arrive_and_wait();
    CAUSAL_PROGRESS_NAMED("batch");
  }
  std::printf("%ld batches\n", batches);
}
