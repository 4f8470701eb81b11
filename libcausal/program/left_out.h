// Finds the processes and threads of a launched program that the runtime does not sample.
//
// Subtracting what was seen from the kernel's total would blame them for what every process spends on its way out.
// So each is charged with its own time: what its parent learnt by waiting for it, or else the last reading of /proc.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "libcausal/process/reaped_process.h"
#include "libcausal/process/record.h"
#include "libcausal/program/left_out_warnings.h"
#include "libcausal/program/live_thread.h"
#include "libcausal/protocol/family.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {

class LeftOut {
 public:
  explicit LeftOut(const protocol::Shared& shared) : shared_(shared) {}

  /// For every record, in time order.
  void take(const process::Record& record);
  void take(const process::ReapedProcess& process, bool is_first);
  /// Looks at a bounded number of processes.
  void sweep(const std::map<int, LiveThread>& threads);
  /// `total` is the CPU time of all of the run's processes. Returns the warnings that no earlier run gave.
  std::vector<std::string> end_run(Nanoseconds total);

 private:
  /// A program in which the runtime has not shown itself yet.
  struct Launch {
    Culprit culprit;
    int parent = 0;
    Nanoseconds cpu_before{};
    Nanoseconds own_cpu{};     ///< Without its children's, as last read.
    bool is_readable = false;  ///< Until it is gone, and its id may be a stranger's.
    bool has_profiled_offspring = false;
  };

  struct UnsampledThread {
    int pid = 0;
    Culprit culprit;
    Nanoseconds cpu{};
    bool is_certain = false;
  };

  void take_news(const protocol::RecordHeader& header, const protocol::FamilyNews& news);
  void note_arrival(int parent);
  void note_reaping(int pid, int parent, Nanoseconds cpu, protocol::Obstacle obstacle);
  void settle_thread(int tid);
  void read_launches();
  void read_threads(int pid, const std::map<int, LiveThread>& threads);
  void charge(const Culprit& culprit, Nanoseconds cpu);

  const protocol::Shared& shared_;
  /// By process id, or by the parent's, negated, where that is not known.
  std::map<int, Launch> launches_;
  std::map<int, std::int64_t>
      started_at_;  ///< When the runtime last started in a process, or went on after a failed `exec`.
  std::map<int, UnsampledThread> threads_;
  std::map<Culprit, Nanoseconds> charges_;
  LeftOutWarnings warnings_;
  Nanoseconds total_{};
  int keeper_ = 0;
  int swept_up_to_ = 0;
  bool has_hidden_ancestors_ = false;  ///< Of a profiled process, whose time may then be in any stranger's total.
};

}  // namespace causal::program
