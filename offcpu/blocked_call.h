#pragma once

#include <array>
#include <cstdint>

namespace causal::offcpu {

/// Where a thread entered the kernel before it blocked.
struct BlockedCall {
  static constexpr long kNotACall = -1;

  long number = kNotACall;
  std::array<std::uint64_t, 6> arguments{};
  std::uint64_t sp = 0;
  std::uint64_t pc = 0;
};

}  // namespace causal::offcpu
