#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace causal::protocol {

/// The interpreted functions that samples have met, each under one number in all processes. A process describes a
/// function as it first meets it, since its own objects may be gone by the time that the profiler could look.
struct ScriptTable {
  static constexpr std::uint32_t kCapacity = 1 << 15;
  static constexpr std::uint32_t kFull = kCapacity;
  static constexpr std::uint32_t kTextBytes = 8 << 20;

  struct Entry {
    std::atomic<std::uint64_t> key;  ///< 0 when free.
    std::uint32_t first_byte;
    std::atomic<std::uint32_t> size;  ///< 0 until the description is whole.
  };

  std::atomic<std::uint32_t> added;  ///< Changes after an entry has become whole.
  std::atomic<std::uint64_t> bytes_used;
  Entry entries[kCapacity];
  char text[kTextBytes];

  /// `describe(bytes)` is called for a new `key` alone.
  template <class Describe>
  std::uint32_t intern(std::uint64_t key, std::uint32_t size, Describe describe) {
    // A signal handler must not walk through all of a table that is nearly full.
    constexpr std::uint32_t kMostProbes = 256;
    key |= 1ULL << 63;
    for (std::uint32_t probe = 0; probe < kMostProbes; ++probe) {
      const std::uint32_t index = (key + probe) % kCapacity;
      Entry& entry = entries[index];
      std::uint64_t found = 0;
      if (entry.key.compare_exchange_strong(found, key)) {
        const std::uint64_t first = bytes_used.fetch_add(size);
        if (size > kTextBytes || first > kTextBytes - size) return kFull;
        describe(std::span(text + first, size));
        entry.first_byte = first;
        entry.size.store(size, std::memory_order_release);
        added.fetch_add(1, std::memory_order_release);
        return index;
      }
      if (found == key) return index;
    }
    return kFull;
  }

  /// Empty if there is none.
  [[nodiscard]] std::span<const char> description(std::uint32_t index) const {
    if (index >= kCapacity) return {};
    const std::uint64_t size = entries[index].size.load(std::memory_order_acquire);
    const std::uint64_t first = entries[index].first_byte;
    return first + size <= kTextBytes ? std::span(text + first, size) : std::span<const char>();
  }
};

}  // namespace causal::protocol
