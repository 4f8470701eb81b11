#include "commands/record.h"

#include "libcausal/base/error.h"
#include "wallclock/recording/attached_process.h"
#include "wallclock/sampler/attach_permission.h"

namespace causal::commands {
namespace {

/// Prime, and cheap enough to leave on.
constexpr int kAlwaysOnSampleHz = 19;
constexpr std::int64_t kBytesPerAllocationSample = 512 << 10;

void check_attach_options(const program::ProgramOptions& program) {
  if (!program.launch.command.empty()) throw Error("give either --pid or a program to start, not both.");
  const std::pair<bool, const char*> needs_launch[] = {{program.bytes_per_allocation_sample != 0, "--alloc"},
                                                       {!program.progress.empty(), "--progress"},
                                                       {!program.prepare.empty(), "--prepare"},
                                                       {!program.launch.input.empty(), "--input"}};
  for (const auto& [is_given, option] : needs_launch) {
    if (!is_given) continue;
    throw Error(std::string(option) + " cannot be used with --pid: attaching puts no code of ours in the process.\n" +
                "  Start it with `causal record " + option + " ... -- PROGRAM`.");
  }
}

void check_options(const RecordOptions& options) {
  if (options.pid) {
    check_attach_options(options.program);
  } else if (options.program.launch.command.empty()) {
    throw Error("there is nothing to record.\n  Give a program, as in `causal record -- ./server`, or --pid PID.");
  }
  constexpr int kHighestRate = 10'000;
  if (options.program.rate < 1 || options.program.rate > kHighestRate)
    throw Error("--rate must be from 1 to 10000 samples a second.");
  if (options.duration && *options.duration <= Nanoseconds{}) throw Error("--duration must be more than zero.");
  if (options.keep && !options.rotate) throw Error("--keep needs --rotate, such as --rotate 60s.");
  if (options.keep && *options.keep < 1) throw Error("--keep must be at least 1.");
  if (options.rotate && *options.rotate < std::chrono::milliseconds(100))
    throw Error("--rotate must be at least 100ms.");
}

}  // namespace

Syntax syntax_of(RecordOptions& options) {
  const Options own{
      {"output,o", kFile, options.output, "default profile.causal; with --rotate, the folder profiles"},
      {"pid,p", kPid, options.pid, "attach to a running process and its children"},
      {"duration", kDuration, options.duration, "stop after this long, and end a launched program"},
      {"warmup", kDuration, options.warmup, "leave out this much at the start"},
      {"rate", {"HZ", "int"}, options.rate, "samples a second: 997, or 199 with --pid, or 19 with --rotate"},
      {"alloc", kFlag, options.alloc, "also sample allocations, by bytes"},
      {"rotate", kDuration, options.rotate, "write a folder, with a new profile this often"},
      {"keep", kCount, options.keep, "the most files that the folder holds (default 60)"},
      {"label", kLabel, options.labels, "tag the profile, such as version=1.4"},
  };
  return {
      "causal record [options] -- PROGRAM [ARGS]\n"
      "       causal record [options] --pid PID [--duration 30s]\n\n"
      "Records where every thread runs and waits, with no delays inserted.",
      own + options_of(options.program), true};
}

StoredProfile record(RecordOptions options, const RunControl& control) {
  const int usual_rate = options.pid ? wallclock::kAttachedSampleHz : protocol::kDefaultSampleHz;
  options.program.rate = options.rate.value_or(options.rotate ? kAlwaysOnSampleHz : usual_rate);
  options.program.bytes_per_allocation_sample = options.alloc ? kBytesPerAllocationSample : 0;
  check_options(options);
  return options.pid ? record_attached(wallclock::check_attachable(*options.pid), options, control)
                     : record_launched(options, control);
}

}  // namespace causal::commands
