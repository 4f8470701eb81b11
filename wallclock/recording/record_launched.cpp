#include <optional>
#include <utility>

#include "libcausal/program/launched_processes.h"
#include "libcausal/program/profiled_program.h"
#include "wallclock/recording/kernel_sampler.h"
#include "wallclock/recording/recording.h"
#include "wallclock/recording/symbol_namer.h"
#include "wallclock/recording/unseen_threads.h"
#include "wallclock/sampler/process_follower.h"
#include "wallclock/stacks/prompt_wakeups.h"

namespace causal::wallclock {
namespace {

constexpr Nanoseconds kLongestPollGap = std::chrono::milliseconds(20);

/// Shares the runtime's modules, so that no file's symbols are read twice.
class LaunchedNamer final : public SymbolNamer {
 public:
  LaunchedNamer(program::ProfiledProgram& program, Profile& profile)
      : SymbolNamer(program.symbolizer(), profile), program_(program) {}

  ModuleId add_module(const ModuleFile& file) override {
    std::error_code error;
    const bool is_at_path = std::filesystem::equivalent(file.path, file.open_as, error);
    return is_at_path ? program_.modules().add(file.path, file.is_program) : SymbolNamer::add_module(file);
  }

 private:
  program::ProfiledProgram& program_;
};

ProcessFollower::Start start_of(const program::ProfiledProgram& program, bool from_start) {
  if (!from_start) return ProcessFollower::Start::kAttached;
  return program::tolerates_preload(program.check()) ? ProcessFollower::Start::kLaunched
                                                     : ProcessFollower::Start::kLaunchedBare;
}

/// The runtime takes the CPU samples of a launched program, and this adds the rest of its wall-clock time.
class LaunchedSampler {
 public:
  LaunchedSampler(program::ProfiledProgram& program, Profile& profile, const SamplerOptions& options, bool from_start)
      : program_(program),
        profile_(profile),
        namer_(program, profile),
        sampler_(profile, namer_, options),
        unseen_(profile, program.pid(), from_start) {
    for (const auto& [tid, thread] : program.threads()) {
      sampler_.add(
          {{thread.pid, tid, from_start ? thread.started : program.now(), from_start}, thread.id, thread.slot});
    }
    follower_.emplace(profile, sampler_, program.pid(), start_of(program, from_start));
    program.on_record(
        [this](const process::Record& record, const program::LiveThread& thread) { take(record, thread); });
    program.on_sample([this, since = from_start ? Nanoseconds{} : program.now()](const process::Record& record,
                                                                                 const Sample& sample) {
      if (!is_on_cpu(sample.activity) || sample.time < since) return;
      sampler_.saw_on_cpu(record.header.tid, {sample.time, sample.stack, sample.activity});
      if (kernel_) kernel_->expect(record);
    });
  }
  LaunchedSampler(const LaunchedSampler&) = delete;
  LaunchedSampler& operator=(const LaunchedSampler&) = delete;
  ~LaunchedSampler() {
    program_.on_record(nullptr);
    program_.on_sample(nullptr);
  }

  void take_kernel_frames(Nanoseconds period) {
    OutsideCpu::Shared& shared = sampler_.shared().cpu;
    kernel_.emplace(profile_, shared.kernel, shared.unwinder, period);
  }

  /// As `ProfiledProgram::poll`.
  bool poll() {
    const bool is_alive = program_.poll();
    if (follower_) follower_->scan();
    if (kernel_) kernel_->drain(program_.threads());
    if (std::exchange(has_ended_threads_, false)) unseen_.read_clock();
    return is_alive;
  }

  /// As `WallSampler::publish`.
  std::vector<std::vector<int>> publish() {
    if (kernel_) kernel_->extend_samples();
    const std::size_t first_usage = profile_.usage.size();
    std::vector<std::vector<int>> deadlocks = sampler_.publish();
    unseen_.count_seen(first_usage);
    return deadlocks;
  }

  void finish() {
    const std::size_t first_usage = profile_.usage.size();
    sampler_.finish();
    unseen_.count_seen(first_usage);
    unseen_.finish(profile_.elapsed);
    // Reading the kernel's names takes a while, in which the program's counters would run on.
    if (kernel_) kernel_->extend_samples();
  }

  [[nodiscard]] WallSampler& sampler() { return sampler_; }

 private:
  void take(const process::Record& record, const program::LiveThread& thread) {
    const Nanoseconds time = Nanoseconds(record.header.time) - program_.origin();
    if (record.header.kind == protocol::RecordKind::kThreadEnd)
      unseen_.note_clock(thread.pid, Nanoseconds(record.as<protocol::ThreadEnd>().process_cpu));
    ThreadWatch* watch = sampler_.find(thread.tid);
    if (watch != nullptr) watch->rebind(thread.id, thread.slot);
    switch (record.header.kind) {
      case protocol::RecordKind::kThreadStart:
        if (watch == nullptr)
          sampler_.add({{thread.pid, thread.tid, thread.started, !thread.is_older}, thread.id, thread.slot});
        break;
      case protocol::RecordKind::kMapping:
        sampler_.code_changed(thread.pid);
        break;
      case protocol::RecordKind::kWaitEnd:
        if (watch != nullptr) watch->timeline().was_woken(time, static_cast<int>(record.header.value));
        break;
      case protocol::RecordKind::kThreadEnd:
        sampler_.end(thread.tid, time, record.as<protocol::ThreadEnd>());
        has_ended_threads_ = true;
        break;
      default:
        break;
    }
  }

  program::ProfiledProgram& program_;
  Profile& profile_;
  PromptWakeups prompt_;
  LaunchedNamer namer_;
  WallSampler sampler_;
  UnseenThreads unseen_;
  std::optional<ProcessFollower> follower_;
  std::optional<KernelSampler> kernel_;
  bool has_ended_threads_ = false;
};

/// Returns whether the program outlived the warm-up.
bool warm_up(program::ProfiledProgram& program, Nanoseconds until) {
  program.ignore_until(until);
  while (program.now() < until) {
    if (!program.poll()) return false;
    program.wait(std::min(until - program.now(), kLongestPollGap));
  }
  return true;
}

/// Returns the time at which the recording ended.
Nanoseconds watch(program::ProfiledProgram& program, Recording& recording, const RecordingSettings& options,
                  Nanoseconds end) {
  // A long wait is kept back to learn who ends it, but an always-on recording must have it on the disk soon.
  const Nanoseconds patience = options.rotate ? Nanoseconds{} : std::chrono::seconds(10);
  LaunchedSampler launched(program, recording.profile(),
                           {options.program.rate, program.origin(), patience, !options.program.no_perf},
                           options.warmup == Nanoseconds{});
  // An always-on recording is spared the event, which adds to the cost of every context switch.
  if (!options.program.no_perf && !options.rotate) launched.take_kernel_frames(options.program.period());
  // Waking is most of what rare rounds cost. Allocations fill the rings sooner, and patches keep the program waiting.
  const bool may_doze = options.program.bytes_per_allocation_sample == 0 && options.program.progress.empty();
  const Nanoseconds longest_doze = may_doze ? std::chrono::milliseconds(100) : kLongestPollGap;
  while (launched.poll() && recording.profile().elapsed < end) {
    if (recording.is_flush_due(program.now())) {
      if (recording.would_end_file(program.now())) launched.sampler().settle();
      recording.announce_deadlocks(launched.publish());
      recording.flush(program.now());
    }
    const Nanoseconds poll_gap = std::clamp(2 * launched.sampler().period(), kLongestPollGap, longest_doze);
    program.wait(std::min({launched.sampler().time_to_round(), end - program.now(), poll_gap}));
    launched.sampler().sample();  // First thing after waking, before our other work has disturbed the program.
  }
  const Nanoseconds ended = recording.profile().elapsed;
  launched.finish();
  if (launched.sampler().was_refused()) {
    recording.profile().warn(
        {"the stacks of blocked threads could not be read: the program is not dumpable, or "
         "kernel.yama.ptrace_scope (2 or more) or a seccomp filter denies process_vm_readv. The totals hold."});
  }
  return ended;
}

}  // namespace

StoredProfile record_launched(const RecordingSettings& options, const RunControl& control) {
  Recording recording(options, control);
  program::ProfiledProgram program(options.program, protocol::Mode::kRecord, recording.profile(), control);
  // An always-on recording has no end to follow a path back from, and must cost next to nothing.
  program.trace_wakes(!options.rotate);
  program.start();

  const Nanoseconds begin = program.now() + options.warmup;
  recording.begin(options.warmup > Nanoseconds{} ? begin : Nanoseconds{});
  if (options.warmup > Nanoseconds{} && !warm_up(program, begin)) {
    recording.profile().warn(
        {"the program ended during the warm-up, so nothing was recorded. Give a shorter --warmup."});
    return recording.finish(begin, program.status());
  }
  const Nanoseconds end = options.duration ? begin + *options.duration : Nanoseconds::max();
  const Nanoseconds ended = watch(program, recording, options, end);
  if (ended >= end) {
    recording.flush(ended);
    program.ignore_until(Nanoseconds::max());
    program.trace_wakes(false);
    program.terminate();
    while (program.poll()) program.wait(kLongestPollGap);
  }
  return recording.finish(ended, program.status());
}

}  // namespace causal::wallclock
