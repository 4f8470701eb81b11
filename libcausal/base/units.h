#pragma once

#include <chrono>

namespace causal::inline base {

using Nanoseconds = std::chrono::nanoseconds;

constexpr double to_seconds(Nanoseconds time) { return std::chrono::duration<double>(time).count(); }

constexpr Nanoseconds from_seconds(double seconds) {
  return std::chrono::duration_cast<Nanoseconds>(std::chrono::duration<double>(seconds));
}

}  // namespace causal::base
