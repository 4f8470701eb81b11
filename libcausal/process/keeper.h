// The process between us and the program. It adopts orphans, so that daemons stay our descendants, and reaps them
// without touching the other children of whoever embeds us. It also passes on the signals that only we got.
#pragma once

#include <sys/resource.h>

#include <csignal>
#include <cstdint>

#include "libcausal/base/sent_signal.h"

namespace causal::process {

/// Made before the fork, since the child of a threaded process may not allocate.
struct KeeperPlan {
  const char* program;
  char* const* arguments;
  char* const* environment;
  const char* directory;  ///< Null for ours.
  int input;              ///< These two are -1 to pass ours on.
  int output;
  int reports;  ///< The pipe for `KeeperReport`s.
  int relayed;  ///< The socket for `RelayedSignal`s.
  int kept;     ///< A descriptor to hold for as long as the program runs.
  rlimit open_files;
  sigset_t signal_mask;
  sigset_t ignored_signals;  ///< Those that we catch, and the program must not.
  bool is_embedded;
};

struct KeeperReport {
  enum class Kind : std::int32_t { kStarted, kFailed, kFirstEnded, kSignalForRest, kReaped, kAllEnded };

  Kind kind;
  std::int32_t value;  ///< A process id, an error number, a wait status, or a process group that has had `signal`.
  std::int64_t time;   ///< For `kReaped`, the CPU time that the process used.
  SentSignal signal;
  std::int64_t cpu;  ///< Of all that have ended so far.
};

void send_signal(pid_t pid, const SentSignal& signal);

/// Runs in a new child with all signals blocked.
[[noreturn]] void run_keeper(const KeeperPlan& plan);

}  // namespace causal::process
