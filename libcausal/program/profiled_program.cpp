#include "libcausal/program/profiled_program.h"

#include <algorithm>
#include <cstring>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/process/proc_file.h"

namespace causal::program {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kReportInterval = 100ms;
/// How long a program gets to end by itself after SIGTERM.
constexpr Nanoseconds kGracePeriod = 10s;
/// Enough for a 99th percentile in each window, and little enough to store.
constexpr std::uint64_t kRequestsPerReport = 2000;

void run_preparation(const ProgramOptions& options, const RunControl& control) {
  if (options.prepare.empty()) return;
  process::LaunchOptions launch = options.launch;
  launch.command = {"sh", "-c", options.prepare};
  launch.input = "/dev/null";
  process::ProcessTree shell(launch, "/bin/sh", nullptr);
  while (shell.wait(20ms) && !shell.first_has_ended()) {
    if (control.interrupted()) shell.signal_all(SIGTERM);
  }
  if (shell.is_running()) shell.release();
  if (shell.status() != 0) {
    throw Error("the --prepare command failed with status " + std::to_string(shell.status()) + ": " + options.prepare);
  }
}

symbols::ProgramCheck check_launch(const process::LaunchOptions& launch) {
  if (launch.command.empty()) throw Error("no program was named.\n  Put it after the options: -- PROGRAM [ARGS]");
  return check_program(launch.command.front(), symbols::SearchPaths::of(launch.environment, launch.directory));
}

std::vector<std::filesystem::path> libraries_for(const ProgramOptions& options) {
  const std::filesystem::path runtime =
      options.launch.runtime.empty() ? process::installed_runtime() : std::filesystem::path(options.launch.runtime);
  if (options.bytes_per_allocation_sample == 0) return {runtime};
  return {runtime, runtime.parent_path() / "libcausal-alloc.so"};
}

Nanoseconds period_of(const ProgramOptions& options) { return Nanoseconds(std::chrono::seconds(1)) / options.rate; }

/// The timers do as well by themselves at the rate of the scheduler's tick, or below it.
Nanoseconds perf_period_of(const ProgramOptions& options) {
  return options.no_perf || period_of(options) >= scheduler_tick() ? Nanoseconds{} : period_of(options);
}

}  // namespace

ProfiledProgram::ProfiledProgram(const ProgramOptions& options, protocol::Mode mode, Profile& profile,
                                 const RunControl& control)
    : options_(options),
      profile_(profile),
      control_(control),
      check_(check_launch(options.launch)),
      folder_(libraries_for(options), memory_.id()),
      modules_(shared_.modules, symbols::Scope(options.include, options.exclude)),
      probes_(options.progress, !options.no_perf, shared_, modules_, points_,
              [this](const Warning& warning) { profile_.warn(warning); }),
      threads_(shared_, profile, mode == protocol::Mode::kCount ? Nanoseconds{} : period_of(options),
               perf_period_of(options)) {
  set_up_runtime(mode);
  process::raise_open_file_limit();
  profile.command = options.launch.command;
  profile.cores = process::allowed_cores(getpid());
  const std::size_t earlier_warnings = profile.warnings.size();
  for (const symbols::ProgramProblem& problem : check_.problems) {
    if (mode != protocol::Mode::kCount || problem.prevents_preload()) profile_.warn({.message = problem.message});
  }
  std::error_code ignored;
  modules_.add(std::filesystem::absolute(check_.executable, ignored), true);
  for (const std::string& library : check_.libraries) modules_.add(library, false);
  probes_.update();
  probes_.check(check_.all_code_is_known());
  for (const Warning& warning : std::span(profile.warnings).subspan(earlier_warnings)) control.notice(warning.message);
}

void ProfiledProgram::set_up_runtime(protocol::Mode mode) {
  // Perf's ticks cost a thread several percent, which an experiment takes for its work. So they are the last resort.
  constexpr Nanoseconds kLongestUsefulTick = 4ms;
  if (mode != protocol::Mode::kExperiment || scheduler_tick() > kLongestUsefulTick) want_perf();
  protocol::Settings& settings = shared_.settings = process::settings_for(mode);
  folder_.preload_list().copy(settings.preload_list, sizeof settings.preload_list - 1);
  settings.virtual_clock = options_.virtual_clock;
  settings.has_patches = !options_.progress.empty();
  settings.period = period_of(options_).count();
  settings.bytes_per_allocation_sample = options_.bytes_per_allocation_sample;
}

void ProfiledProgram::start() {
  tree_.reset();
  run_preparation(options_, control_);
  if (origin_ == Nanoseconds{}) {
    origin_ = monotonic_now();
    profile_.started = std::chrono::system_clock::now();
  }
  experiments_.keep_alive(monotonic_now(), false);
  const bool can_preload = std::ranges::none_of(check_.problems, [](const symbols::ProgramProblem& problem) {
    return problem.kind == symbols::ProgramProblem::Kind::kForeign ||
           problem.kind == symbols::ProgramProblem::Kind::kGo;
  });
  tree_.emplace(options_.launch, check_.path, can_preload ? &folder_ : nullptr);
  terminated_at_.reset();
  is_drained_ = false;
}

bool ProfiledProgram::poll() {
  if (is_drained_) return false;
  const bool is_running = tree_->wait({});
  experiments_.keep_alive(monotonic_now(), true);
  probes_.collect();
  points_.update(monotonic_now());
  take_records();
  if (!defers_naming_ || !is_running || intake_.is_full()) intake_.process();
  profile_.elapsed = is_running ? now() : *tree_->ended() - origin_;
  if (profile_.elapsed >= next_report_ || !is_running) report_progress();
  if (is_running) {
    if (control_.take_signal) tree_->pass_on(control_.take_signal());
    if (control_.stop_requested()) terminate();
    if (terminated_at_ && now() > *terminated_at_ + kGracePeriod) tree_->signal_all(SIGKILL);
    return true;
  }
  threads_.clear();
  probes_.review(profile_.elapsed);
  probes_.end_run();
  warn_of_losses();
  is_drained_ = true;
  return false;
}

void ProfiledProgram::report_progress() {
  points_.publish(profile_.elapsed, std::exchange(last_report_, profile_.elapsed) >= ignored_until_);
  // One report ends exactly with the warm-up, so that none straddles it.
  const Nanoseconds next = profile_.elapsed + kReportInterval;
  next_report_ = profile_.elapsed < ignored_until_ ? std::min(next, ignored_until_) : next;
  if (tree_) threads_.sweep(*tree_);
  std::atomic<std::uint32_t>& skipped = shared_.points.requests_skipped;
  const std::uint64_t requests = std::exchange(recent_requests_, 0) * (skipped.load() + 1ULL);
  skipped.store(static_cast<std::uint32_t>(requests / kRequestsPerReport));
}

void ProfiledProgram::warn_of_losses() {
  const protocol::Losses& losses = shared_.losses;
  if (reader_.damage() > 0) {
    return profile_.warn(
        {"the program wrote over the profiler's shared memory, so some data is missing and the rest may be wrong.\n"
         "  It may have a stray pointer: try it under AddressSanitizer."});
  }
  if (losses.records > 0)
    profile_.warn(
        {"some samples were lost because the profiler could not keep up.\n  Leave it a core, or lower the rate."});
  if (losses.threads > 0) {
    profile_.warn({"some threads were not sampled: more than " + std::to_string(protocol::Shared::kMaxThreads) +
                   " were alive, or they got no memory or timer.\n  Check `ulimit -i` and `ulimit -v`."});
  }
  if (const auto& name = threads_.missed_thread()) {
    profile_.warn({"the scheduler's ticks, at which samples are taken, missed most of the CPU time of thread " + *name +
                   ", so shares and gains may be wrong.\n  That happens to short bursts of work on a busy machine. "
                   "Use a quieter one, or allow perf events."});
  }
  if (losses.points > 0) {
    profile_.warn({"some progress points were not counted: there are more than " +
                   std::to_string(protocol::PointBoard::kMaxPoints) + " names."});
  }
  if (!has_seen_threads_ && std::ranges::none_of(check_.problems, &symbols::ProgramProblem::prevents_preload)) {
    profile_.warn(
        {"the runtime did not start in the program, so nothing was measured.\n"
         "  It needs glibc 2.35 or later, and a program that heeds LD_PRELOAD."});
  }
}

void ProfiledProgram::wait(Nanoseconds longest) {
  if (!tree_) return;
  // Young processes may be waiting for their patches, and young threads for their perf ticks.
  if (monotonic_now() - tree_->started() < 20ms) longest = std::min<Nanoseconds>(longest, 2ms);
  const Nanoseconds end = monotonic_now() + longest;
  while (points_.needs_polling()) {
    const Nanoseconds step(std::uniform_int_distribution<int>(100'000, 500'000)(jitter_));
    if (monotonic_now() + step >= end || !tree_->wait(step)) break;
    points_.update(monotonic_now());
  }
  tree_->wait(end - monotonic_now());
}

void ProfiledProgram::terminate() {
  if (!tree_ || terminated_at_ || !tree_->wait({})) return;
  terminated_at_ = now();
  tree_->signal_all(SIGTERM);
  tree_->signal_all(SIGCONT);
}

int ProfiledProgram::status() const { return terminated_at_ || !tree_ ? 0 : tree_->status(); }

Nanoseconds ProfiledProgram::run_time() const {
  return tree_ ? tree_->ended().value_or(monotonic_now()) - tree_->started() : Nanoseconds{};
}

int ProfiledProgram::pid() const { return tree_ ? tree_->first_pid() : 0; }

Nanoseconds ProfiledProgram::now() const {
  return origin_ == Nanoseconds{} ? Nanoseconds{} : monotonic_now() - origin_;
}

void ProfiledProgram::ignore_until(Nanoseconds time) {
  ignored_until_ = time;
  intake_.keep_from(time);
}

bool ProfiledProgram::has_outside_clients() const {
  const protocol::PeerBoard& peers = shared_.peers;
  for (std::size_t i = 0; i < std::size(peers.client_ports.bits); ++i) {
    if ((peers.client_ports.bits[i].load() & ~peers.own_ports.bits[i].load()) != 0) return true;
  }
  return peers.has_outside_clients.load() != 0;
}

}  // namespace causal::program
