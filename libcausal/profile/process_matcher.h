#pragma once

#include <map>
#include <string>

#include "libcausal/base/process_glob.h"
#include "libcausal/profile/process_names.h"

namespace causal::inline profile {

/// Says which threads of one profile are in the processes that a glob means.
class ProcessMatcher {
 public:
  explicit ProcessMatcher(std::string glob) : glob_(std::move(glob)) {}

  bool matches(const Profile& profile, ThreadId thread) {
    const std::optional<ProcessId> process = profile.threads[thread].process;
    if (!process) return false;
    // An entry changes if its process goes on to `exec`, or sets a title.
    const std::vector<std::string>& command = profile.processes[*process].command;
    const auto [known, is_new] =
        answers_.try_emplace({*process, command.size(), command.empty() ? "" : command.back()});
    if (is_new) known->second = command::matches_process(glob_, kernel_line(command));
    return known->second;
  }

 private:
  std::string glob_;
  std::map<std::tuple<ProcessId, std::size_t, std::string>, bool> answers_;
};

}  // namespace causal::profile
