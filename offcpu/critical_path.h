// The chain of work and waits that a run, or a request, could not end without. Pure.
//
//   make   --|............ waits ............|--|.... waits ....|--      The path is followed from the end, backwards.
//   cc a      \-----------------------------/    \             /        Where a wait was ended by another thread, it
//   cc b       \--------                          \           /         goes on in that thread. Any other wait lies
//   ld                                             \---------/          on the path itself.
#pragma once

#include <span>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::offcpu {

enum class PathState : std::uint8_t {
  kRunning,  ///< Or preempted: only samples tell which.
  kQueued,   ///< Woken, and waiting for a core.
  kWaiting,  ///< For a timer, a disk, a peer that is not profiled, or a lock that is held for a moment.
  kUnknown,  ///< Waiting, and nobody knows for whom.
};

struct PathPiece {
  ThreadId thread = 0;
  Nanoseconds from{};
  Nanoseconds to{};
  PathState state = PathState::kRunning;
  Activity activity = Activity::kUser;  ///< `kUser`, `kKernel` once its process exits, `kRunQueue`, or a kind of wait.
  std::optional<StackId> stack;         ///< Where it waited. `path_samples` has the stacks of running pieces.
  /// Set where the path went through wakes that came too fast to be stored. The piece is what it did at this moment.
  std::optional<Nanoseconds> witnessed_at;
};

/// The path of the whole run, in time order and without gaps. Empty for a profile that has no wakes.
std::vector<PathPiece> critical_path(const Profile& profile);

/// The paths of the requests, one after another. Each reaches from its request's beginning to its end, in time order.
std::vector<PathPiece> critical_paths(const Profile& profile, std::span<const Request> requests);

}  // namespace causal::offcpu
