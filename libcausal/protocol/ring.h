#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "libcausal/protocol/records.h"

namespace causal::protocol {

constexpr std::uint32_t kHeaderWords = sizeof(RecordHeader) / sizeof(std::uint64_t);

/// Records on their way out of the program. Any thread may write, but none waits: it tries the next ring.
/// So memory does not grow with the threads, and one that dies while writing costs a ring and no record.
struct Ring {
  static constexpr std::uint32_t kWords = 1 << 15;

  alignas(64) std::atomic<bool> taken;
  std::atomic<std::uint64_t> head;              ///< Words written.
  alignas(64) std::atomic<std::uint64_t> tail;  ///< Words read.
  std::uint64_t words[kWords];

  bool try_write(const RecordHeader& header, std::span<const std::uint64_t> payload) {
    if (taken.exchange(true, std::memory_order_acquire)) return false;
    std::uint64_t end = head.load(std::memory_order_relaxed);
    const bool fits = end - tail.load(std::memory_order_acquire) + kHeaderWords + payload.size() <= kWords;
    if (fits) {
      std::uint64_t header_words[kHeaderWords];
      __builtin_memcpy(header_words, &header, sizeof header);
      for (const std::uint64_t word : header_words) words[end++ % kWords] = word;
      for (const std::uint64_t word : payload) words[end++ % kWords] = word;
      head.store(end, std::memory_order_release);
    }
    taken.store(false, std::memory_order_release);
    return fits;
  }
};

}  // namespace causal::protocol
