#include "libcausal/program/launched_processes.h"

#include <algorithm>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/base/secrets.h"
#include "libcausal/process/proc_file.h"

namespace causal::program {
namespace {

using namespace std::chrono_literals;

/// How long a program gets to end by itself after SIGTERM.
constexpr Nanoseconds kGracePeriod = 10s;

std::vector<std::filesystem::path> libraries_for(const ProgramOptions& options) {
  const std::filesystem::path runtime =
      options.launch.runtime.empty() ? process::installed_runtime() : std::filesystem::path(options.launch.runtime);
  if (options.bytes_per_allocation_sample == 0) return {runtime};
  return {runtime, runtime.parent_path() / "libcausal-alloc.so"};
}

}  // namespace

symbols::ProgramCheck check_launch(const process::LaunchOptions& launch) {
  if (launch.command.empty()) throw Error("no program was named.\n  Put it after the options: -- PROGRAM [ARGS]");
  return check_program(launch.command.front(), symbols::SearchPaths::of(launch.environment, launch.directory));
}

bool tolerates_preload(const symbols::ProgramCheck& check) {
  return std::ranges::none_of(check.problems, [](const symbols::ProgramProblem& problem) {
    return problem.kind == symbols::ProgramProblem::Kind::kForeign ||
           problem.kind == symbols::ProgramProblem::Kind::kGo;
  });
}

LaunchedProcesses::LaunchedProcesses(const ProgramOptions& options, protocol::Mode mode, const RunControl& control)
    : options_(options),
      control_(control),
      check_(check_launch(options.launch)),
      folder_(libraries_for(options), {.id = memory_.id()}) {
  protocol::Settings& settings = memory_.get().settings = process::settings_for(mode);
  folder_.preload_list().copy(settings.preload_list, sizeof settings.preload_list - 1);
  settings.virtual_clock = options.virtual_clock;
  settings.has_patches = !options.progress.empty();
  settings.period = options.period().count();
  settings.bytes_per_allocation_sample = options.bytes_per_allocation_sample;
}

int LaunchedProcesses::cores() const { return process::allowed_cores(getpid()); }

void LaunchedProcesses::prepare() {
  tree_.reset();
  if (options_.prepare.empty()) return;
  process::LaunchOptions launch = options_.launch;
  launch.command = {"sh", "-c", options_.prepare};
  launch.input = "/dev/null";
  process::ProcessTree shell(launch, "/bin/sh", nullptr);
  while (shell.wait(20ms) && !shell.first_has_ended()) {
    if (control_.interrupted()) shell.signal_all(SIGTERM);
  }
  if (shell.is_running()) shell.release();
  if (shell.status() != 0) {
    throw Error("the --prepare command failed with status " + std::to_string(shell.status()) + ": " +
                without_secrets(options_.prepare));
  }
}

void LaunchedProcesses::start() {
  tree_.emplace(options_.launch, check_.path, tolerates_preload(check_) ? &folder_ : nullptr);
  stopped_at_.reset();
}

void LaunchedProcesses::heed_control() {
  if (!tree_) return;
  if (control_.take_signal) tree_->pass_on(control_.take_signal());
  if (control_.stop_requested()) stop();
  if (stopped_at_ && monotonic_now() > *stopped_at_ + kGracePeriod) tree_->signal_all(SIGKILL);
}

void LaunchedProcesses::stop() {
  if (!tree_ || stopped_at_ || !tree_->wait({})) return;
  stopped_at_ = monotonic_now();
  tree_->signal_all(SIGTERM);
  tree_->signal_all(SIGCONT);
}

Processes::Run LaunchedProcesses::run() const {
  if (!tree_) return {.ended = Nanoseconds{}};
  return {.pid = tree_->first_pid(),
          .started = tree_->started(),
          .ended = tree_->ended(),
          .status = stopped_at_ ? 0 : tree_->status(),
          .fatal_signal = tree_->fatal_signal(),
          .was_stopped = stopped_at_.has_value(),
          .cpu = tree_->cpu()};
}

std::vector<process::ReapedProcess> LaunchedProcesses::take_reaped() {
  return tree_ ? tree_->take_reaped() : std::vector<process::ReapedProcess>{};
}

}  // namespace causal::program
