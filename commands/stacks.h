#pragma once

#include "commands/options/common.h"
#include "report/text/text_layout.h"

namespace causal::commands {

struct StacksOptions {
  std::optional<int> pid;
};

Syntax syntax_of(StacksOptions& options);

/// Writes the stack of every thread of a running process, with what it waits for. Throws `Error` if it may not.
void write_stacks(int pid, std::ostream& out, const report::TextStyle& style = {});

}  // namespace causal::commands
