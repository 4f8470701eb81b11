#pragma once

#include <map>
#include <vector>

#include "experiments/targets/named_targets.h"
#include "libcausal/process/stolen_time.h"
#include "libcausal/profile/profile.h"
#include "libcausal/program/profiled_program.h"

namespace causal::experiments {

/// Gathers signs of what the experiments cannot reach.
class Caveats {
 public:
  void note_usage(const std::vector<Usage>& usage);
  /// Time off the CPU that no wrapper saw, waiting for a core included.
  void note_unseen(Nanoseconds time) { unseen_ += time; }

  /// A sample of a wait for a lock, which `function` asked for.
  void note_lock_wait(const std::string& function, double time) { lock_waits_[function] += time; }

  /// See `Subject::likeliest_escape`.
  Escape likeliest_escape(const program::ProfiledProgram& program, bool has_slack, bool has_hot_lock);
  /// For what control windows may not show.
  [[nodiscard]] std::vector<Warning> warnings() const;

 private:
  [[nodiscard]] bool is_throttled() const;
  [[nodiscard]] Warning hot_lock_warning() const;

  std::map<std::string, double> lock_waits_;
  int checks_ = 0;
  int checks_with_hot_lock_ = 0;
  Nanoseconds cpu_{};
  Nanoseconds blocked_{};
  Nanoseconds runqueue_{};
  Nanoseconds throttled_{};
  Nanoseconds unseen_{};
  process::CoreTime cores_at_start_ = process::read_core_time();
};

/// Why a named target's result is empty, or does not mean what it seems to.
std::vector<Warning> review_named_targets(const NamedTargets& targets, bool has_ended);

}  // namespace causal::experiments
