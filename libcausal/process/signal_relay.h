// Hands the signals that this process gets to the keeper of the running program, straight from the handler, so that
// they arrive on time whatever the profiler is busy with. Handlers belong to the whole process, and so does this state.
#pragma once

#include <sys/types.h>

#include <csignal>

#include "libcausal/base/sent_signal.h"

namespace causal::process {

/// What the keeper sends the profiler to have it relayed back. Of all pending signals, this one is handled last.
inline int roll_call_signal() { return SIGRTMAX; }

struct RelayedSignal {
  SentSignal signal;
  bool is_roll_call = false;
};

enum class Catch {
  kRequestsToEnd,  ///< Leaves stops and faults to other handlers.
  kAll,
};

/// From now on, no such signal from outside ends this process. Not for a process that embeds us.
void catch_signals(Catch which);
/// Whether one has come that usually asks for an end.
bool end_was_asked();

/// What `catch_signals` found, and a program must inherit.
struct InheritedSignals {
  sigset_t ignored;
  sigset_t blocked;
};
const InheritedSignals& inherited_signals();

/// Signals go to `socket` while this lives, and first those that came while no program ran.
class SignalRoute {
 public:
  SignalRoute(int socket, pid_t keeper);
  SignalRoute(const SignalRoute&) = delete;
  SignalRoute& operator=(const SignalRoute&) = delete;
  ~SignalRoute();
};

/// Async-signal-safe. False if the keeper is gone.
bool send_to_keeper(int socket, const RelayedSignal& relayed);

}  // namespace causal::process
