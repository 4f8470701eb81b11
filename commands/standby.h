#pragma once

#include "commands/options/option.h"

namespace causal::commands {

struct StandbyOptions {
  std::vector<std::string> command;
};

Syntax syntax_of(StandbyOptions& options);

/// Replaces this process with the program, with the runtime loaded but idle. Throws `Error` if it cannot be started.
[[noreturn]] void standby(const StandbyOptions& options, const std::function<void(const std::string&)>& warn);

}  // namespace causal::commands
