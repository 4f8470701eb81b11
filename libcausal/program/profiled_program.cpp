#include "libcausal/program/profiled_program.h"

#include <algorithm>
#include <cstring>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"
#include "libcausal/base/secrets.h"
#include "libcausal/languages/languages.h"
#include "libcausal/process/proc_file.h"
#include "libcausal/program/launched_processes.h"
#include "libcausal/program/left_out.h"
#include "libcausal/program/standby_processes.h"
#include "libcausal/symbols/interpreter_symbols.h"

namespace causal::program {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kReportInterval = 100ms;
/// Enough for a 99th percentile in each window, and little enough to store.
constexpr std::uint64_t kRequestsPerReport = 2000;

std::unique_ptr<Processes> processes_for(const ProgramOptions& options, protocol::Mode mode,
                                         const RunControl& control) {
  if (options.standby_pid) return std::make_unique<StandbyProcesses>(*options.standby_pid, control);
  return std::make_unique<LaunchedProcesses>(options, mode, control);
}

/// The timers do as well by themselves at the rate of the scheduler's tick, or below it.
Nanoseconds perf_period_of(const ProgramOptions& options) {
  return options.no_perf || options.period() >= scheduler_tick() ? Nanoseconds{} : options.period();
}

/// A plain recording can also be made from outside.
bool needs_runtime(const ProgramOptions& options, protocol::Mode mode) {
  return mode != protocol::Mode::kRecord || !options.progress.empty() || options.bytes_per_allocation_sample != 0;
}

void read_interpreters(const symbols::ProgramCheck& check, ModuleRoster& modules) {
  // Java's launcher opens the JVM itself. Until Java 11, the launcher's library lies one folder deeper.
  for (const std::filesystem::path library : check.libraries) {
    if (library.filename() != "libjli.so") continue;
    for (const char* const place : {"server/libjvm.so", "../server/libjvm.so"}) {
      std::error_code error;
      const std::string jvm = std::filesystem::canonical(library.parent_path() / place, error);
      if (!error) modules.add(jvm, false);
    }
  }
  for (const ModuleId module : modules.ids()) symbols::read_interpreter(modules.symbolizer(), module);
}

}  // namespace

ProfiledProgram::ProfiledProgram(const ProgramOptions& options, protocol::Mode mode, Profile& profile,
                                 const RunControl& control)
    : options_(options),
      profile_(profile),
      processes_(processes_for(options_, mode, control)),
      modules_(shared_.modules, symbols::Scope(options.include, options.exclude)),
      probes_(options.progress, !options.no_perf, shared_, modules_, points_,
              [this](const Warning& warning) { profile_.warn(warning); }),
      threads_(shared_, profile, mode == protocol::Mode::kCount ? Nanoseconds{} : options.period(),
               perf_period_of(options)) {
  // Perf's ticks cost a thread several percent, which an experiment takes for its work. So they are the last resort.
  constexpr Nanoseconds kLongestUsefulTick = 4ms;
  if (mode != protocol::Mode::kExperiment || scheduler_tick() > kLongestUsefulTick) want_perf();
  if (mode != protocol::Mode::kCount && !options.standby_pid) left_out_ = std::make_unique<LeftOut>(shared_);
  if (mode != protocol::Mode::kCount)
    threads_.name_by([this](int pid, int tid) { return languages::interpreter_in(modules_.symbolizer(), pid, tid); });
  process::raise_open_file_limit();
  profile.command = without_secrets(processes_->command());
  profile.cores = processes_->cores();
  const std::size_t earlier_warnings = profile.warnings.size();
  for (const symbols::ProgramProblem& problem : check_.problems) {
    if (problem.kind == symbols::ProgramProblem::Kind::kGo && !needs_runtime(options, mode)) continue;
    if (mode != protocol::Mode::kCount || problem.prevents_preload()) profile_.warn({.message = problem.message});
  }
  std::error_code ignored;
  const ModuleId executable = modules_.add(std::filesystem::absolute(check_.executable, ignored), true);
  for (const std::string& library : check_.libraries) modules_.add(library, false);
  if (mode != protocol::Mode::kCount) read_interpreters(check_, modules_);
  probes_.update();
  probes_.prepare(check_, executable);
  for (const Warning& warning : std::span(profile.warnings).subspan(earlier_warnings)) control.notice(warning.message);
}

ProfiledProgram::~ProfiledProgram() = default;

void ProfiledProgram::start() {
  processes_->prepare();
  if (origin_ == Nanoseconds{}) {
    origin_ = monotonic_now();
    points_.count_from(origin_);
    profile_.started = std::chrono::system_clock::now();
  }
  experiments_.keep_alive(monotonic_now(), false);
  processes_->start();
  is_drained_ = false;
}

bool ProfiledProgram::poll() {
  if (is_drained_) return false;
  const bool is_running = processes_->wait({});
  if (is_running) experiments_.keep_alive(monotonic_now(), true);
  probes_.collect(is_running ? std::optional(now()) : std::nullopt);
  points_.update(monotonic_now());
  take_records();
  if (!defers_naming_ || !is_running || intake_.is_full()) intake_.process();
  profile_.elapsed = is_running ? now() : started() + run_time();
  if (profile_.elapsed >= next_report_ || !is_running) report_progress();
  if (is_running) {
    processes_->heed_control();
    return true;
  }
  threads_.clear();
  probes_.review(profile_.elapsed);
  probes_.end_run();
  warn_of_losses();
  languages::warn_of_languages(modules_.symbolizer(), profile_);
  is_drained_ = true;
  return false;
}

void ProfiledProgram::report_progress() {
  points_.publish(profile_.elapsed, std::exchange(last_report_, profile_.elapsed) >= ignored_until_);
  // One report ends exactly with the warm-up, so that none straddles it.
  const Nanoseconds next = profile_.elapsed + kReportInterval;
  next_report_ = profile_.elapsed < ignored_until_ ? std::min(next, ignored_until_) : next;
  threads_.sweep(*processes_);
  if (left_out_) left_out_->sweep(threads_.live());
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
  if (left_out_) {
    for (const std::string& message : left_out_->end_run(processes_->run().cpu)) profile_.warn({message});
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
  if (!has_seen_threads_ && options_.standby_pid) {
    profile_.warn({"the program did nothing, so nothing was measured.\n  Put it under load."});
  } else if (!has_seen_threads_ && std::ranges::none_of(check_.problems, &symbols::ProgramProblem::prevents_preload)) {
    profile_.warn(
        {"the runtime did not start in the program, so nothing was measured.\n"
         "  It needs glibc 2.35 or later, and a program that heeds LD_PRELOAD."});
  }
}

void ProfiledProgram::wait(Nanoseconds longest) {
  // Young processes may be waiting for their patches, and young threads for their perf ticks.
  if (now() - started() < 20ms) longest = std::min<Nanoseconds>(longest, 2ms);
  const Nanoseconds end = monotonic_now() + longest;
  while (points_.needs_polling()) {
    const Nanoseconds step(std::uniform_int_distribution<int>(100'000, 500'000)(jitter_));
    if (monotonic_now() + step >= end || !processes_->wait(step)) break;
    points_.update(monotonic_now());
  }
  processes_->wait(end - monotonic_now());
}

Nanoseconds ProfiledProgram::run_time() const {
  const Processes::Run run = processes_->run();
  return run.ended.value_or(monotonic_now()) - run.started;
}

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
