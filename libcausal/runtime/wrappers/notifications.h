#pragma once

#include <csignal>

namespace causal::runtime {

/// If `event` asks libc to start a thread for a callback, returns `copy`, changed so that the thread is profiled.
sigevent* with_profiled_callback(const sigevent* event, sigevent& copy);

}  // namespace causal::runtime
