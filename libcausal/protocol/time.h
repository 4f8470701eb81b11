// Times as the runtime keeps them: plain numbers, which atomics and shared memory can hold.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <limits>

namespace causal::protocol {

using Nanos = std::int64_t;
constexpr Nanos kMicrosecond = 1'000;
constexpr Nanos kMillisecond = 1'000'000;
constexpr Nanos kSecond = 1'000'000'000;
constexpr Nanos kNever = std::numeric_limits<Nanos>::max();
constexpr auto kRelaxed = std::memory_order_relaxed;

constexpr Nanos times(Nanos time, double factor) { return static_cast<Nanos>(static_cast<double>(time) * factor); }

/// Raises `value` to at least `floor`, and returns what it then is.
inline Nanos raise_to(std::atomic<Nanos>& value, Nanos floor) {
  Nanos seen = value.load(kRelaxed);
  while (seen < floor && !value.compare_exchange_weak(seen, floor, kRelaxed)) {
  }
  return std::max(seen, floor);
}

}  // namespace causal::protocol
