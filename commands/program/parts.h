#pragma once

#include <optional>
#include <random>

#include "commands/profiled_program.h"
#include "commands/program/module_roster.h"
#include "commands/program/point_meter.h"
#include "commands/program/progress_probes.h"
#include "commands/program/sample_intake.h"
#include "commands/program/thread_roster.h"
#include "libcausal/process/ring_reader.h"
#include "libcausal/process/shared_memory.h"
#include "libcausal/symbols/program_check.h"

namespace causal {

struct ProfiledProgram::Parts {
  Parts(const ProgramOptions& options, protocol::Mode mode, Profile& profile, const RunControl& control,
        const ProgressProbes::Warn& warn);

  /// Hands the records in the rings to the parts that they concern.
  void take_records();

  const ProgramOptions options;
  Profile& profile;
  const RunControl& control;
  const ProgramCheck check;
  SharedMemory memory;
  protocol::Shared& shared = memory.get();
  PreloadFolder folder;
  RingReader reader{shared.rings};
  ModuleRoster modules;
  PointMeter points{shared, profile};
  ProgressProbes probes;
  ThreadRoster threads;
  SampleIntake intake{modules, profile};
  std::optional<ProcessTree> tree;

  std::function<void(const Record&, const LiveThread&)> record_observer;
  /// Samples wait for `intake.process()`, so that naming them does not take a core from a measurement.
  bool defers_samples = false;

  Nanoseconds origin{};
  Nanoseconds ignored_until{};
  Nanoseconds last_report{};
  Nanoseconds next_report{};
  std::optional<Nanoseconds> terminated_at;
  std::uint64_t lapses = 0;  ///< How often we were so late that the experiment had expired.
  bool is_drained = true;
  bool has_seen_threads = false;
  std::uint64_t recent_requests = 0;
  std::minstd_rand jitter;

 private:
  void take_thread_record(const Record& record, Nanoseconds time);
  void take_request(const Record& record, const LiveThread& thread, Nanoseconds time);
  void take_mapping(const Record& record);
};

}  // namespace causal
