#pragma once

#include "libcausal/base/run_control.h"
#include "libcausal/process/shared_memory.h"
#include "libcausal/program/processes.h"

namespace causal::program {

/// A running program that `causal standby` started. We have it to ourselves while this lives, and send it no signal.
class StandbyProcesses final : public Processes {
 public:
  /// `pid` is any of its processes. `control` must outlive this. Throws `Error`.
  StandbyProcesses(int pid, const RunControl& control);
  StandbyProcesses(const StandbyProcesses&) = delete;
  StandbyProcesses& operator=(const StandbyProcesses&) = delete;
  ~StandbyProcesses() override;

  [[nodiscard]] protocol::Shared& shared() override { return memory_.get(); }
  [[nodiscard]] const symbols::ProgramCheck& check() const override { return check_; }
  [[nodiscard]] std::vector<std::string> command() const override;
  [[nodiscard]] int cores() const override;

  void prepare() override {}
  void start() override;
  /// The run goes on until `stop`, or until no process is left.
  bool wait(Nanoseconds longest) override;
  void heed_control() override;
  /// Leaves the program idle again.
  void stop() override;

  [[nodiscard]] bool contains(int pid) const override;
  [[nodiscard]] Run run() const override { return run_; }

 private:
  void claim();
  void forget_earlier_visits();

  const RunControl& control_;
  Run run_;
  process::SharedMemory memory_;
  symbols::ProgramCheck check_;
};

}  // namespace causal::program
