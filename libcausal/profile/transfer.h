// Moving events from one profile to another, whose tables differ.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

void clear_events(Profile& profile);

/// Moves every event's time.
void shift_events(Profile& profile, Nanoseconds offset);

/// Copies events, and adds to the tables only the entries that those use. The source's tables may grow between calls.
class Transfer {
 public:
  explicit Transfer(Profile& into);

  /// Also copies the modules, points and warnings, which stand by themselves. `from` is the same profile each time.
  void copy_events(const Profile& from, Nanoseconds offset);
  void copy_targets(const Profile& from);

 private:
  ThreadId thread(const Profile& from, ThreadId id);
  ProcessId process(const Profile& from, ProcessId id);
  StackId stack(const Profile& from, StackId id);
  TargetId target(const Profile& from, TargetId id);
  void copy_tables(const Profile& from);

  Profile& into_;
  /// Threads that `into_` had before, which go on in `from` if it is the next file of a recording.
  std::map<std::tuple<int, int, std::string, std::optional<ProcessId>>, ThreadId> earlier_threads_;
  std::multimap<int, ProcessId> earlier_processes_;  ///< By pid.
  std::map<std::pair<TargetKind, std::string>, TargetId> targets_;
  std::unordered_map<ProcessId, ProcessId> processes_;
  std::unordered_map<ThreadId, ThreadId> threads_;
  std::unordered_map<FrameId, FrameId> frames_;
  std::unordered_map<StackId, StackId> stacks_;
  std::vector<PointId> points_;
};

}  // namespace causal::profile
