#pragma once

#include <ostream>

#include "report/text_layout.h"

namespace causal {

/// Writes the stack of every thread of a running process, with what it waits for. Throws `Error` if it may not.
void write_stacks(int pid, std::ostream& out, const TextStyle& style = {});

}  // namespace causal
