#pragma once

#include <optional>
#include <unordered_map>

#include "libcausal/process/record.h"
#include "libcausal/program/thread_roster.h"

namespace causal::program {

Activity activity_of(protocol::WaitKind kind);

/// Turns the runtime's `kWake` records into wakes that lack only their stacks.
class WakeReader {
 public:
  struct Run {
    Nanoseconds origin{};  ///< The reading of the monotonic clock at which times begin.
    int first_pid = 0;
  };

  /// A thread's end can wake others after it is no longer listed.
  void note_end(const LiveThread& thread);

  /// Nothing for a record that tells nothing. Cuts the record down to its stack.
  std::optional<Wake> read(process::Record& record, const LiveThread& thread, ThreadRoster& threads, const Run& run);

 private:
  std::optional<ThreadId> entry_of(int tid, ThreadRoster& threads) const;

  std::unordered_map<int, ThreadId> ended_;
  std::unordered_map<int, ThreadId> ended_earlier_;
};

}  // namespace causal::program
