#pragma once

#include <functional>
#include <string>

#include "libcausal/base/sent_signal.h"

namespace causal::inline base {

/// How a long command talks to whoever started it. Every member may be left empty.
struct RunControl {
  /// A line that replaces the last one; empty to clear it.
  std::function<void(const std::string&)> on_status;
  /// Something that the user should know now, such as a warning before the run.
  std::function<void(const std::string&)> on_notice;
  /// Asked every few milliseconds. True ends the program by SIGTERM and keeps what was measured.
  std::function<bool()> should_stop;
  /// Asked as often: a signal that the caller has caught, for a launched program to get once.
  std::function<SentSignal()> take_signal;
  /// Whether the user has asked for an end, by a signal that the program got too. No further run then starts.
  std::function<bool()> was_interrupted;

  void status(const std::string& line) const {
    if (on_status) on_status(line);
  }
  void notice(const std::string& message) const {
    if (on_notice) on_notice(message);
  }
  [[nodiscard]] bool stop_requested() const { return should_stop && should_stop(); }
  /// For loops that have no launched program whose end they could wait for.
  [[nodiscard]] bool interrupted() const { return stop_requested() || (was_interrupted && was_interrupted()); }
};

}  // namespace causal::base
