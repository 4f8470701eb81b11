#pragma once

#include <atomic>
#include <cstdint>

#include "libcausal/protocol/name_table.h"

namespace causal::runtime {

/// A cache for all threads and their signal handlers. Nobody waits: a clash is a miss.
template <class Value, std::uint32_t Size>
class SharedCache {
 public:
  bool find(std::uint64_t key, Value& value) const {
    const Entry& entry = entries_[index_of(key)];
    const std::uint32_t version = entry.version.load(std::memory_order_acquire);
    if (version % 2 != 0 || entry.key != key || entry.generation != generation()) return false;
    value = entry.value;
    std::atomic_thread_fence(std::memory_order_acquire);
    return version != 0 && entry.version.load(std::memory_order_relaxed) == version;
  }

  void store(std::uint64_t key, const Value& value) {
    Entry& entry = entries_[index_of(key)];
    std::uint32_t version = entry.version.load(std::memory_order_relaxed);
    if (version % 2 != 0 || !entry.version.compare_exchange_strong(version, version + 1)) return;
    std::atomic_thread_fence(std::memory_order_release);
    entry.generation = generation();
    entry.key = key;
    entry.value = value;
    entry.version.store(version + 2, std::memory_order_release);
  }

  void clear() { generation_.fetch_add(1, std::memory_order_relaxed); }

 private:
  struct Entry {
    std::atomic<std::uint32_t> version;  ///< Odd while it is being written.
    std::uint32_t generation;
    std::uint64_t key;
    Value value;
  };

  [[nodiscard]] std::uint32_t generation() const { return generation_.load(std::memory_order_relaxed); }
  static std::uint32_t index_of(std::uint64_t key) { return protocol::mix(0, key) % Size; }

  std::atomic<std::uint32_t> generation_;
  Entry entries_[Size];
};

}  // namespace causal::runtime
