#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "libcausal/profile/profile.h"

namespace causal::inline profile {

/// Keeps `Profile::processes`: an entry for each program that a process runs. A `line` is a command line as the kernel
/// keeps it, secrets and all.
class ProcessRoster {
 public:
  explicit ProcessRoster(Profile& profile) : processes_(profile.processes) {}

  /// It has just begun, as a copy of its parent.
  void note_fork(int pid, int parent, std::string_view line, Nanoseconds time);
  void note_exec(int pid, int parent, std::string_view line, Nanoseconds time);
  /// It has written over its arguments. If that makes a title, its entry takes it, less an end that keeps changing,
  /// such as a status. Arguments that were only cut up or masked stay as they came.
  void note_title(int pid, std::string_view line);
  /// What /proc shows, which may be any of these, or no news. `parent` is 0 if it is not known.
  void observe(int pid, int parent, std::string_view line);
  /// It has ended, and its id may be used again.
  void forget(int pid) { live_.erase(pid); }

  [[nodiscard]] bool knows(int pid) const { return live_.contains(pid); }
  /// Nothing too once the table is full.
  [[nodiscard]] std::optional<ProcessId> entry_of(int pid) const;

 private:
  struct Live {
    std::optional<ProcessId> entry;
    std::size_t line_hash = 0;
    std::size_t line_size = 0;
    std::string first_word;
    std::optional<Nanoseconds> forked_at;
    bool has_title = false;
  };

  /// A copy has the command line of its `original`.
  Live& begin(int pid, int parent, std::string_view line, std::optional<ProcessId> original = {});

  std::vector<Process>& processes_;
  std::map<int, Live> live_;
  std::size_t bytes_ = 0;
};

}  // namespace causal::profile
