#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "libcausal/process/process_memory.h"

namespace causal::languages::go {

/// Ties a sample in C to the goroutine that called, whose stack is read when the call may be over.
class CallsOfC {
 public:
  struct Origin {
    std::uint64_t sp;     ///< On the goroutine's stack, which may have moved since the call.
    std::uint64_t depth;  ///< From the top of that stack.
  };

  /// From the note that `runtime.asmcgocall` keeps above `sp`, on the system stack. Its place differs between versions,
  /// and is learnt from the first that `is_in_call` confirms.
  std::optional<Origin> origin_of(int tid, std::uint64_t sp, process::StackMemory& memory,
                                  const std::function<bool(const Origin&)>& is_in_call);

  /// Whether a call of `function` can have `outermost` for its first frame: not if that is where another call leads.
  bool may_lead_to(int tid, std::uint64_t function, std::uint64_t outermost);
  /// For a call that was over. The same function at the same depth has seldom been reached another way.
  std::vector<std::uint64_t>& last_callers(std::uint64_t outermost, std::uint64_t depth);

 private:
  std::optional<std::uint64_t> note_offset_;
  std::map<std::uint64_t, std::uint64_t> targets_;
  std::set<std::uint64_t> known_targets_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::vector<std::uint64_t>> callers_;
};

}  // namespace causal::languages::go
