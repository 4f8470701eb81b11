#pragma once

#include <memory>

#include "commands/record.h"
#include "libcausal/profile/profile_sink.h"

namespace causal {

/// A profile on its way to the disk, launched or attached. Its times count from the end of the warm-up.
class Recording {
 public:
  /// Throws `Error` if the output cannot be written.
  Recording(const RecordOptions& options, const RunControl& control);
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
  std::filesystem::path finish(Nanoseconds now);

  void announce_deadlocks(const std::vector<std::vector<int>>& cycles) const;

 private:
  void prepare(Nanoseconds now);

  const RecordOptions& options_;
  const RunControl& control_;
  Profile profile_;
  std::unique_ptr<ProfileSink> sink_;
  Nanoseconds lead_{};
  Nanoseconds last_flush_{};  ///< Since the warm-up ended.
  Nanoseconds next_flush_{};
  std::uint64_t samples_ = 0;
  double cpu_weight_ = 0;
  double unseen_weight_ = 0;
  bool has_stored_ = false;
};

/// Runs the program of `options` to its end, and returns its status.
RecordResult record_launched(const RecordOptions& options, int rate, const RunControl& control);

}  // namespace causal
