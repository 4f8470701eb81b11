#pragma once

#include "bindings/cli/command_line.h"
#include "formats/words.h"
#include "libcausal/profile/error.h"

namespace causal::cli {

/// The one process id that was given, by `--pid` or as a word. Throws `Error`, which shows `usage`.
inline int only_pid(const std::string& option, Arguments words, const std::string& usage) {
  if (!option.empty()) words.push_back(option);
  const std::optional<int> pid = words.size() == 1 ? parse_number<int>(words.front()) : std::nullopt;
  if (!pid) throw Error("give the id of one process, as in `" + usage + "`.\n  `pidof NAME` finds a program's id.");
  return *pid;
}

}  // namespace causal::cli
