#pragma once

#include "libcausal/base/run_control.h"

namespace causal::cli {

/// Shows status and notices on standard error, and catches the signals that would end us before the profile is whole.
/// Those sent to us alone are passed on to the program; the terminal's own reach it anyway.
RunControl terminal_control();

}  // namespace causal::cli
