#pragma once

#include <map>
#include <memory>

#include "libcausal/base/run_control.h"
#include "libcausal/profile/digest.h"
#include "libcausal/profile/profile_sink.h"
#include "libcausal/program/program_options.h"
#include "offcpu/path_keeper.h"

namespace causal::wallclock {

struct RecordingSettings {
  program::ProgramOptions program;  ///< Its command is empty when attaching.
  std::filesystem::path output;     ///< Empty for `profile.causal`, or the folder `profiles` when rotating.
  Nanoseconds warmup{};
  std::optional<Nanoseconds> duration;  ///< After the warm-up.
  std::optional<Nanoseconds> rotate;
  std::optional<int> keep;
  std::vector<std::string> labels;  ///< Each `KEY=VALUE`.
};

/// A profile on its way to the disk, launched or attached. Its times count from the end of the warm-up.
class Recording {
 public:
  /// Throws `Error` if the output cannot be written.
  Recording(const RecordingSettings& options, const RunControl& control);
  /// Leaves the disk as it was, if nothing was ever stored.
  ~Recording();

  [[nodiscard]] Profile& profile() { return profile_; }

  /// `lead` is how much of the time that events are stamped in had passed when the warm-up ended.
  void begin(Nanoseconds lead);
  [[nodiscard]] bool is_flush_due(Nanoseconds now) const { return now >= next_flush_; }
  [[nodiscard]] bool would_end_file(Nanoseconds now) const {
    return options_.rotate && (now - lead_) / *options_.rotate > last_flush_ / *options_.rotate;
  }
  void flush(Nanoseconds now);
  StoredProfile finish(Nanoseconds now, int status);

  void announce_deadlocks(const std::vector<std::vector<int>>& cycles) const;

 private:
  void prepare(Nanoseconds now);

  const RecordingSettings& options_;
  const RunControl& control_;
  Profile profile_;
  Digest digest_;
  offcpu::PathKeeper path_;
  std::unique_ptr<ProfileSink> sink_;
  Nanoseconds lead_{};
  Nanoseconds last_flush_{};  ///< Since the warm-up ended.
  Nanoseconds next_flush_{};
  std::uint64_t samples_ = 0;
  double cpu_weight_ = 0;
  double unseen_weight_ = 0;
  bool has_stored_ = false;
};

/// Runs the program to its end.
StoredProfile record_launched(const RecordingSettings& options, const RunControl& control);
StoredProfile record_attached(int pid, const RecordingSettings& options, const RunControl& control);

}  // namespace causal::wallclock
