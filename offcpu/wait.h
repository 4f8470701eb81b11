#pragma once

#include <cstdint>

#include "libcausal/profile/samples.h"

namespace causal::offcpu {

/// What a blocked thread is waiting for.
struct Wait {
  StackId stack = 0;
  Activity kind = Activity::kOtherWait;
  int holder = 0;            ///< The tid of the lock's owner or of the child, where that can be read.
  std::uint64_t object = 0;  ///< The address of a futex.
  bool listening = false;    ///< The call exists to wait for work, as `accept` and `epoll_wait` do.
  bool in_request = false;   ///< The thread has turned away from a client that it serves.
  bool is_barrier = false;
  bool has_deadline = false;
  bool waker_expected = false;  ///< The runtime will say who ended it.
  bool untraced = false;        ///< As `Sample::untraced`.
};

}  // namespace causal::offcpu
