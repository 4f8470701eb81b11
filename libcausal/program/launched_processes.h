#pragma once

#include "libcausal/base/run_control.h"
#include "libcausal/process/process_tree.h"
#include "libcausal/process/shared_memory.h"
#include "libcausal/program/processes.h"
#include "libcausal/program/program_options.h"

namespace causal::program {

/// Throws `Error` if there is no such program.
symbols::ProgramCheck check_launch(const process::LaunchOptions& launch);
/// Whether the runtime can be preloaded without harm, even if it then finds nothing to do.
bool tolerates_preload(const symbols::ProgramCheck& check);

/// A program that we start with the runtime preloaded, as often as wanted. What still runs at the end is killed.
class LaunchedProcesses final : public Processes {
 public:
  /// `options` and `control` must outlive this. Throws `Error`.
  LaunchedProcesses(const ProgramOptions& options, protocol::Mode mode, const RunControl& control);

  [[nodiscard]] protocol::Shared& shared() override { return memory_.get(); }
  [[nodiscard]] const symbols::ProgramCheck& check() const override { return check_; }
  [[nodiscard]] std::vector<std::string> command() const override { return options_.launch.command; }
  [[nodiscard]] int cores() const override;

  void prepare() override;
  void start() override;
  bool wait(Nanoseconds longest) override { return tree_ && tree_->wait(longest); }
  void heed_control() override;
  /// Sends SIGTERM to the whole tree, and later SIGKILL to what ignores it.
  void stop() override;

  [[nodiscard]] bool contains(int pid) const override { return tree_ && tree_->contains(pid); }
  [[nodiscard]] Run run() const override;
  std::vector<process::ReapedProcess> take_reaped() override;

 private:
  const ProgramOptions& options_;
  const RunControl& control_;
  const symbols::ProgramCheck check_;
  process::SharedMemory memory_;
  process::PreloadFolder folder_;
  std::optional<process::ProcessTree> tree_;
  std::optional<Nanoseconds> stopped_at_;
};

}  // namespace causal::program
