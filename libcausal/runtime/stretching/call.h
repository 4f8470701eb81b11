#pragma once

#include <cstdint>

#include "libcausal/protocol/records.h"

namespace causal::runtime {

/// A wrapped call that may wake another thread, or block.
struct Call {
  protocol::WaitKind kind = protocol::WaitKind::kNone;  ///< `kOther` for a descriptor, whose kind is found later.
  const void* object = nullptr;
  const void* mutex = nullptr;  ///< One that it takes again before it returns.
  bool wakes = false;
  int descriptor = -1;
  bool receives = false;        ///< It reads from the descriptor.
  bool spins = false;           ///< CPU time in it is a wait for a peer.
  bool is_contention = false;   ///< It is a call only because another thread wants the lock too.
  bool keeps_deadline = false;  ///< It ends at a fixed virtual time, which no speedup brings nearer.
  const void* callee = nullptr;
  std::uint64_t site = 0;  ///< The return address and the stack pointer, mixed.
  std::uintptr_t sp = 0;
};

}  // namespace causal::runtime
