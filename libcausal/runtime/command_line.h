// The process's own command line, read from its memory: /proc may be hidden, and is too late for a brief process.
#pragma once

#include <cstdint>

#include "libcausal/protocol/experiment.h"
#include "libcausal/protocol/records.h"

namespace causal::runtime {

/// Call before the program's own code has run, which may move its arguments.
void find_command_line();

/// A title is sent only if the line has changed since it was last sent.
void send_command_line(protocol::LineSource source);

/// Whether one of the target's globs matches this process. `identity` changes when they do. Async-signal-safe.
bool is_selected_process(const protocol::TargetRanges& target, std::uint32_t identity);

}  // namespace causal::runtime
