#include "commands/profiled_program.h"

#include <algorithm>
#include <cstring>

#include "commands/program/parts.h"
#include "libcausal/process/clock.h"
#include "libcausal/profile/error.h"
#include "wallclock/throttle_meter.h"

namespace causal {
namespace {

using namespace std::chrono_literals;

/// If we die or hang, the program is back at full speed after this long.
constexpr Nanoseconds kExperimentLifetime = 500ms;
constexpr Nanoseconds kReportInterval = 100ms;
/// How long a program gets to end by itself after SIGTERM.
constexpr Nanoseconds kGracePeriod = 10s;
/// Enough for a 99th percentile in each window, and little enough to store.
constexpr std::uint64_t kRequestsPerReport = 2000;

void run_preparation(const ProgramOptions& options, const RunControl& control) {
  if (options.prepare.empty()) return;
  LaunchOptions launch = options.launch;
  launch.command = {"sh", "-c", options.prepare};
  launch.input = "/dev/null";
  ProcessTree shell(launch, "/bin/sh", nullptr);
  while (shell.wait(20ms) && !shell.first_has_ended()) {
    if (control.interrupted()) shell.signal_all(SIGTERM);
  }
  if (shell.is_running()) shell.release();
  if (shell.status() != 0) {
    throw Error("the --prepare command failed with status " + std::to_string(shell.status()) + ": " + options.prepare);
  }
}

void limit_requests(ProfiledProgram::Parts& parts) {
  std::atomic<std::uint32_t>& skipped = parts.shared.points.requests_skipped;
  const std::uint64_t all = std::exchange(parts.recent_requests, 0) * (skipped.load() + 1ULL);
  skipped.store(static_cast<std::uint32_t>(all / kRequestsPerReport));
}

std::vector<std::string> losses_of(const ProfiledProgram::Parts& parts) {
  std::vector<std::string> messages;
  const protocol::Losses& losses = parts.shared.losses;
  if (parts.reader.damage() > 0) {
    return {
        "the program wrote over the profiler's shared memory, so some data is missing and the rest may be wrong.\n"
        "  It may have a stray pointer: try it under AddressSanitizer."};
  }
  if (losses.records > 0) {
    messages.emplace_back(
        "some samples were lost because the profiler could not keep up.\n  Leave it a core, or lower the rate.");
  }
  if (losses.threads > 0) {
    messages.emplace_back("some threads were not sampled: more than " + std::to_string(protocol::Shared::kMaxThreads) +
                          " were alive, or they got no memory or timer.\n  Check `ulimit -i` and `ulimit -v`.");
  }
  if (const auto& name = parts.threads.missed_thread()) {
    messages.push_back("the scheduler's ticks, at which samples are taken, missed most of the CPU time of thread " +
                       *name +
                       ", so shares and gains may be wrong.\n  That happens to short bursts of work on a busy machine. "
                       "Use a quieter one, or allow perf events.");
  }
  if (losses.points > 0) {
    messages.emplace_back("some progress points were not counted: there are more than " +
                          std::to_string(protocol::PointBoard::kMaxPoints) + " names.");
  }
  if (!parts.has_seen_threads && std::ranges::none_of(parts.check.problems, &ProgramProblem::prevents_preload)) {
    messages.emplace_back(
        "the runtime did not start in the program, so nothing was measured.\n"
        "  It needs glibc 2.35 or later, and a program that heeds LD_PRELOAD.");
  }
  return messages;
}

}  // namespace

ProfiledProgram::ProfiledProgram(const ProgramOptions& options, protocol::Mode mode, Profile& profile,
                                 const RunControl& control)
    : parts_(
          std::make_unique<Parts>(options, mode, profile, control, [this](const Warning& warning) { warn(warning); })) {
  Parts& parts = *parts_;
  raise_open_file_limit();
  profile.command = options.launch.command;
  profile.cores = allowed_cores(getpid());
  const std::size_t earlier_warnings = profile.warnings.size();
  for (const ProgramProblem& problem : parts.check.problems) {
    if (mode != protocol::Mode::kCount || problem.prevents_preload()) warn({.message = problem.message});
  }
  std::error_code ignored;
  parts.modules.add(std::filesystem::absolute(parts.check.executable, ignored), true);
  for (const std::string& library : parts.check.libraries) parts.modules.add(library, false);
  parts.probes.update();
  parts.probes.check(parts.check.all_code_is_known());
  for (const Warning& warning : std::span(profile.warnings).subspan(earlier_warnings)) control.notice(warning.message);
}

ProfiledProgram::~ProfiledProgram() = default;

void ProfiledProgram::start() {
  Parts& parts = *parts_;
  parts.tree.reset();
  run_preparation(parts.options, parts.control);
  if (parts.origin == Nanoseconds{}) {
    parts.origin = monotonic_now();
    parts.profile.started = std::chrono::system_clock::now();
  }
  parts.shared.board.expiry.store((monotonic_now() + kExperimentLifetime).count());
  const bool can_preload = std::ranges::none_of(parts.check.problems, [](const ProgramProblem& problem) {
    return problem.kind == ProgramProblem::Kind::kForeign || problem.kind == ProgramProblem::Kind::kGo;
  });
  parts.tree.emplace(parts.options.launch, parts.check.path, can_preload ? &parts.folder : nullptr);
  parts.terminated_at.reset();
  parts.is_drained = false;
}

bool ProfiledProgram::poll() {
  Parts& parts = *parts_;
  if (parts.is_drained) return false;
  const bool is_running = parts.tree->wait({});
  const Nanoseconds renewed = monotonic_now();
  if (parts.shared.board.expiry.exchange((renewed + kExperimentLifetime).count()) < renewed.count()) ++parts.lapses;
  parts.probes.collect();
  parts.points.update(monotonic_now());
  parts.take_records();
  if (!parts.defers_samples || !is_running || parts.intake.is_full()) parts.intake.process();
  parts.profile.elapsed = is_running ? now() : *parts.tree->ended() - parts.origin;
  if (parts.profile.elapsed >= parts.next_report || !is_running) {
    parts.points.publish(parts.profile.elapsed,
                         std::exchange(parts.last_report, parts.profile.elapsed) >= parts.ignored_until);
    // One report ends exactly with the warm-up, so that none straddles it.
    const Nanoseconds next = parts.profile.elapsed + kReportInterval;
    parts.next_report = parts.profile.elapsed < parts.ignored_until ? std::min(next, parts.ignored_until) : next;
    parts.threads.sweep(*parts.tree);
    limit_requests(parts);
  }
  if (is_running) {
    if (parts.control.take_signal) parts.tree->pass_on(parts.control.take_signal());
    if (parts.control.stop_requested()) terminate();
    if (parts.terminated_at && now() > *parts.terminated_at + kGracePeriod) parts.tree->signal_all(SIGKILL);
    return true;
  }
  parts.threads.clear();
  parts.probes.review(parts.profile.elapsed);
  parts.probes.end_run();
  for (const std::string& message : losses_of(parts)) warn({.message = message});
  parts.is_drained = true;
  return false;
}

void ProfiledProgram::wait(Nanoseconds longest) {
  Parts& parts = *parts_;
  if (!parts.tree) return;
  // Young processes may be waiting for their patches, and young threads for their perf ticks.
  if (monotonic_now() - parts.tree->started() < 20ms) longest = std::min<Nanoseconds>(longest, 2ms);
  const Nanoseconds end = monotonic_now() + longest;
  while (parts.points.needs_polling()) {
    const Nanoseconds step(std::uniform_int_distribution<int>(100'000, 500'000)(parts.jitter));
    if (monotonic_now() + step >= end || !parts.tree->wait(step)) break;
    parts.points.update(monotonic_now());
  }
  parts.tree->wait(end - monotonic_now());
}

void ProfiledProgram::terminate() {
  Parts& parts = *parts_;
  if (!parts.tree || parts.terminated_at || !parts.tree->wait({})) return;
  parts.terminated_at = now();
  parts.tree->signal_all(SIGTERM);
  parts.tree->signal_all(SIGCONT);
}

int ProfiledProgram::status() const { return parts_->terminated_at || !parts_->tree ? 0 : parts_->tree->status(); }

Nanoseconds ProfiledProgram::run_time() const {
  return parts_->tree ? parts_->tree->ended().value_or(monotonic_now()) - parts_->tree->started() : Nanoseconds{};
}

int ProfiledProgram::pid() const { return parts_->tree ? parts_->tree->first_pid() : 0; }

Nanoseconds ProfiledProgram::now() const {
  return parts_->origin == Nanoseconds{} ? Nanoseconds{} : monotonic_now() - parts_->origin;
}

Nanoseconds ProfiledProgram::origin() const { return parts_->origin; }

void ProfiledProgram::ignore_until(Nanoseconds time) {
  parts_->ignored_until = time;
  parts_->intake.keep_from(time);
}

const std::map<int, LiveThread>& ProfiledProgram::threads() const { return parts_->threads.live(); }

void ProfiledProgram::on_record(std::function<void(const Record&, const LiveThread&)> observer) {
  parts_->record_observer = std::move(observer);
}

ModuleId ProfiledProgram::module_id(const std::string& path, bool is_program) {
  return parts_->modules.add(path, is_program);
}

void ProfiledProgram::refresh_name(int tid) {
  if (LiveThread* const thread = parts_->threads.find(tid)) parts_->threads.refresh(*thread);
}

Symbolizer& ProfiledProgram::symbolizer() { return parts_->modules.symbolizer(); }

void ProfiledProgram::warn(const Warning& warning) {
  std::vector<Warning>& warnings = parts_->profile.warnings;
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
}

ProfiledProgram::Parts& ProfiledProgram::parts() { return *parts_; }

}  // namespace causal
