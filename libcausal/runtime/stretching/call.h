#pragma once

#include <cstdint>

#include "libcausal/protocol/records.h"
#include "libcausal/protocol/time.h"

namespace causal::runtime {

/// What a call wakes others through, or is woken through.
enum class Medium : std::uint8_t {
  kObject,
  kInput,  ///< These three are of `descriptor`.
  kOutput,
  kClosing,
  kFileLock,  ///< Or a message queue. `peer` is the descriptor.
  kSystemV,   ///< `peer` is the id of the semaphores or the queue.
  kSignal,    ///< `peer` is the process that gets it, if the call sends one.
  kChild,     ///< `peer` is the child, once that is known.
};

enum class Outcome : std::uint8_t { kPlain, kExpired, kInterrupted };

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
  Medium medium = Medium::kObject;
  int peer = 0;
  const void* callee = nullptr;
  std::uint64_t site = 0;  ///< The return address and the stack pointer, mixed.
  std::uintptr_t sp = 0;
  // These lie with the call and not with the thread, since a signal handler can make another inside it.
  mutable protocol::Nanos began = 0;  ///< 0 unless it is traced.
  mutable Outcome outcome = Outcome::kPlain;
};

}  // namespace causal::runtime
