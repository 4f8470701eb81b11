#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/process/reaped_process.h"
#include "libcausal/protocol/shared.h"
#include "libcausal/symbols/program_check.h"

namespace causal::program {

/// The processes that a profile is made of, and the memory that their runtime shares with us.
class Processes {
 public:
  /// Of the latest start. Times are readings of the monotonic clock.
  struct Run {
    int pid = 0;  ///< The first process.
    Nanoseconds started{};
    std::optional<Nanoseconds> ended;
    int status = 0;  ///< As a shell gives it.
    int fatal_signal = 0;
    bool was_stopped = false;  ///< By `stop`.
    Nanoseconds cpu{};         ///< Of the launched processes that have ended.
  };

  virtual ~Processes() = default;

  [[nodiscard]] virtual protocol::Shared& shared() = 0;
  [[nodiscard]] virtual const symbols::ProgramCheck& check() const = 0;
  [[nodiscard]] virtual std::vector<std::string> command() const = 0;
  [[nodiscard]] virtual int cores() const = 0;

  /// What must be done before a start, and is no part of it. Both throw `Error`.
  virtual void prepare() = 0;
  virtual void start() = 0;
  /// Sleeps for `longest` at most, and says whether the run goes on.
  virtual bool wait(Nanoseconds longest) = 0;
  /// Acts on the signals that we have had, and on a request to stop. Call it often.
  virtual void heed_control() = 0;
  /// Brings the run to an end. Go on waiting for that.
  virtual void stop() = 0;

  [[nodiscard]] virtual bool contains(int pid) const = 0;
  [[nodiscard]] virtual Run run() const = 0;
  /// Since the last call.
  virtual std::vector<process::ReapedProcess> take_reaped() { return {}; }
};

}  // namespace causal::program
