// A pprof file may name frames to leave out, such as the profiler's own and the allocator's.
#pragma once

#include <string>
#include <vector>

#include "libcausal/profile/stacks.h"

namespace causal::formats::pprof {

/// For each frame, whether its function matches `drop` and not `keep`. Throws `std::runtime_error` for an expression
/// that is wrong or takes too long.
std::vector<bool> frames_to_drop(const std::vector<Frame>& frames, const std::string& drop, const std::string& keep);

/// Without the outermost such frame and its callees. Those at the very root stay, or nothing would be left.
Stack pruned(Stack stack, const std::vector<bool>& to_drop);

}  // namespace causal::formats::pprof
