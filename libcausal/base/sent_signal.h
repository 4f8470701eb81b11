#pragma once

namespace causal::inline base {

/// Aligned so that a signal handler can store one atomically.
struct alignas(8) SentSignal {
  int number = 0;  ///< 0 for none.
  int sender = 0;  ///< A process id.
};

}  // namespace causal::base
