// Between the allocator's wrappers, which are a library of their own so that other runs do not pay for them, and the
// runtime.
#pragma once

#include <cstdint>

struct AllocationCountdown {
  std::int64_t bytes_left;
  bool has_begun;
};

/// Called when `bytes_left` has gone below zero. Samples the calling stack, and winds the countdown up again.
extern "C" [[gnu::visibility("default"), gnu::weak]] void _causal_allocation(AllocationCountdown& countdown);
