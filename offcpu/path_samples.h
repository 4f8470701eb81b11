// Which code lies on a critical path. Pure.
#pragma once

#include "offcpu/critical_path.h"

namespace causal::offcpu {

// The innermost frames that `path_samples` adds.
inline constexpr const char* kUnknownWakerFrame = "[waker unknown]";
inline constexpr const char* kExitFrame = "[process ends]";
inline constexpr const char* kQueuedFrame = "[waiting for a core]";

/// Samples that cover the pieces exactly: each the `weight` that ends at its time. A running piece is shared out among
/// the thread's own samples in it, and between running and being preempted as the kernel's totals are.
/// Only the profile's stacks are changed.
std::vector<Sample> path_samples(Profile& profile, std::span<const PathPiece> pieces);

}  // namespace causal::offcpu
