#pragma once

#include <map>
#include <string>
#include <vector>

#include "libcausal/profile/samples.h"

namespace causal::inline profile {

/// Gives one thread an entry in `Profile::threads` for each name under which it has worked, as pools that name their
/// threads by the job do.
class ThreadNames {
 public:
  /// How often the name of a busy thread is worth reading.
  static constexpr std::chrono::milliseconds kPeriod{10};

  /// The entry for the thread from now on. `cpu` is all that it has used.
  ThreadId rename(std::vector<Thread>& threads, ThreadId current, const std::string& name, Nanoseconds cpu) {
    // Until a new thread is named, it has its creator's name, which says nothing of it.
    constexpr Nanoseconds kUnnamedStart = 2 * kPeriod;
    // Names that never come again, such as those with a request's number, would fill the profile.
    constexpr std::size_t kMostNames = 64;
    if (name.empty() || threads[current].name == name) return current;
    if (entries_.empty() && cpu < kUnnamedStart) {
      threads[current].name = name;
      return current;
    }
    entries_.try_emplace(threads[current].name, current);
    const std::string kept = entries_.size() < kMostNames || entries_.contains(name) ? name : "[other names]";
    const auto [entry, is_new] = entries_.try_emplace(kept, threads.size());
    if (is_new) threads.push_back({threads[current].pid, threads[current].tid, kept, threads[current].process});
    return entry->second;
  }

  /// The entry for the thread from now on, if its process has gone on to another program.
  ThreadId follow(std::vector<Thread>& threads, ThreadId current, const std::string& name,
                  std::optional<ProcessId> process) {
    if (!process || threads[current].process == process) return current;
    entries_.clear();
    threads.push_back({threads[current].pid, threads[current].tid, name, process});
    return threads.size() - 1;
  }

 private:
  std::map<std::string, ThreadId> entries_;
};

}  // namespace causal::inline profile
