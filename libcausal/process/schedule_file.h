#pragma once

#include <optional>

#include "libcausal/process/proc_file.h"
#include "libcausal/process/task_text.h"

namespace causal::process {

/// The scheduler's totals for one thread.
///
/// Some kernels and sandboxes have no `schedstat`. There, CPU time comes from `stat`, in hundredths of a second, turns
/// from `status`, and time in the run queue from how often a reading finds the thread runnable.
class ScheduleFile {
 public:
  explicit ScheduleFile(const std::string& task_folder);

  /// Takes a microsecond or two with `schedstat`. Nothing once the thread is gone.
  std::optional<Schedule> read();

 private:
  std::optional<Schedule> estimate();

  ProcFile file_;
  std::string status_path_;  ///< Only for estimates.
  Schedule last_;
  Nanoseconds read_at_{};
  Nanoseconds uncounted_{};  ///< Time that was seen runnable, less CPU and run-queue time.
  bool was_runnable_ = false;
};

}  // namespace causal::process
