#pragma once

#include <cstddef>

#include "libcausal/runtime/allocations/allocation_hook.h"

namespace causal::runtime {

using Size = std::size_t;

inline constinit thread_local AllocationCountdown countdown{};

template <class Block>
[[gnu::always_inline]] inline Block* counted(Block* block, Size size) {
  if (block == nullptr) return block;
  countdown.bytes_left -= static_cast<std::int64_t>(size);
  if (__builtin_expect(countdown.bytes_left < 0, 0) && _causal_allocation != nullptr) _causal_allocation(countdown);
  return block;
}

}  // namespace causal::runtime
