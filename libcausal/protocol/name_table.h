#pragma once

#include <atomic>
#include <cstdint>

namespace causal::protocol {

constexpr std::uint64_t mix(std::uint64_t seed, std::uint64_t value) {
  constexpr std::uint64_t kOddAndIrregular = 0x9E3779B97F4A7C15;  // 2^64 over the golden ratio.
  const std::uint64_t product = (seed ^ value) * kOddAndIrregular;
  return product ^ (product >> 32);
}

/// Gives a name the same index in every process, with no lock that a dying process could keep.
template <std::uint32_t Capacity, std::uint32_t NameSize>
struct NameTable {
  static constexpr std::uint32_t kCapacity = Capacity;
  static constexpr std::uint32_t kNameSize = NameSize;
  static constexpr std::uint32_t kFull = Capacity;

  std::atomic<std::uint32_t> added;  ///< Changes after an entry has become ready.
  std::atomic<std::uint64_t> keys[Capacity];
  std::atomic<std::uint8_t> ready[Capacity];
  std::uint8_t tags[Capacity];
  char names[Capacity][NameSize];

  /// Entries differ by `identity` or, if that is 0, by name and `tag`. A name that is too long is stored cut.
  std::uint32_t intern(const char* name, std::uint8_t tag, std::uint64_t identity = 0) {
    std::uint64_t key = identity != 0 ? identity : mix(0, tag + 1);
    for (const char* letter = name; identity == 0 && *letter != '\0'; ++letter)
      key = mix(key, static_cast<unsigned char>(*letter));
    key |= 1ULL << 63;
    for (std::uint32_t probe = 0; probe < Capacity; ++probe) {
      const std::uint32_t index = (key + probe) % Capacity;
      std::uint64_t found = 0;
      if (keys[index].compare_exchange_strong(found, key)) {
        for (std::uint32_t i = 0; i + 1 < NameSize && name[i] != '\0'; ++i) names[index][i] = name[i];
        tags[index] = tag;
        ready[index].store(1, std::memory_order_release);
        added.fetch_add(1, std::memory_order_release);
        return index;
      }
      if (found == key) return index;
    }
    return kFull;
  }
};

}  // namespace causal::protocol
