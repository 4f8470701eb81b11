#pragma once

#include "libcausal/base/run_control.h"
#include "libcausal/process/signal_relay.h"

namespace causal::cli {

/// Shows status and notices on standard error, and catches the signals that would end us before the profile is whole.
/// A launched program gets each of them once.
RunControl terminal_control(process::Catch signals = process::Catch::kAll);

}  // namespace causal::cli
