#include "commands/run.h"

#include <sys/stat.h>

#include <cstring>

#include "experiments/engine/pair_runner.h"
#include "experiments/engine/whole_runs.h"
#include "libcausal/base/error.h"
#include "libcausal/program/code_search.h"

namespace causal::commands {
namespace {

using namespace std::chrono_literals;

void check_standby_options(const RunOptions& options) {
  const program::ProgramOptions& program = options.program;
  if (!program.launch.command.empty()) throw Error("give either --pid or a program to start, not both.");
  const std::pair<bool, const char*> needs_launch[] = {{options.repeat > 1, "--repeat"},
                                                       {options.clock == "virtual", "--clock virtual"},
                                                       {!program.prepare.empty(), "--prepare"},
                                                       {!program.launch.input.empty(), "--input"}};
  for (const auto& [is_given, option] : needs_launch) {
    if (is_given) throw Error(std::string(option) + " cannot be used with --pid, which leaves the program as it was.");
  }
}

void check_options(const RunOptions& options) {
  if (options.program.standby_pid) check_standby_options(options);
  for (const int speedup : options.speedups) check_speedup(speedup);
  constexpr int kLeast = experiments::SlowdownBudget::kLeastLimit;
  if (options.max_slowdown && (*options.max_slowdown < kLeast || *options.max_slowdown > 100))
    throw Error("--max-slowdown takes a percentage from " + std::to_string(kLeast) + " to 100.");
  if (options.max_slowdown && options.repeat > 1)
    throw Error("--max-slowdown cannot be used with --repeat, which may stretch whole runs.");
  if (options.repeat < 1) throw Error("--repeat needs a number of runs, 1 or more.");
}

experiments::SlowdownBudget budget_of(const RunOptions& options) {
  constexpr int kForService = 25;
  return experiments::SlowdownBudget(options.max_slowdown.value_or(options.program.standby_pid ? kForService : 100) /
                                     100.0);
}

/// Whether the first run would use up what later ones need.
bool input_is_read_once(const RunOptions& options) {
  struct stat input {};
  return options.repeat > 1 && options.program.launch.input.empty() && fstat(STDIN_FILENO, &input) == 0 &&
         (S_ISFIFO(input.st_mode) || (S_ISREG(input.st_mode) && input.st_size > 0));
}

class RunLoop {
 public:
  RunLoop(const RunOptions& options, const RunControl& control)
      : options_(options),
        control_(control),
        subject_(options.subject(), control),
        runner_(subject_, budget_of(options)),
        planner_({.seed = options.seed.value_or(std::random_device()()),
                  .speedups = options.speedups,
                  .fixed_targets = !options.targets.empty()}) {}

  StoredProfile run() {
    if (input_is_read_once(options_))
      control_.notice("all runs share one standard input. If the program reads it, use --input FILE.");
    run_once();
    const int first_status = program_.status();
    while (runs_ < options_.repeat && should_go_on(first_status)) {
      if (!whole_runs_ && program_.points().total_visits() == 0) {
        program::PointMeter& points = program_.points();
        whole_runs_.emplace(subject_, points.point_at(points.add(kWholeRunPoint)).value_or(0), program_.run_time());
      }
      run_once();
    }
    control_.status("");
    explain_emptiness();
    explain_drops();
    return subject_.finish();
  }

 private:
  bool should_go_on(int first_status) {
    const bool is_out_of_time = options_.duration && subject_.now() >= options_.warmup + *options_.duration;
    if (program_.was_terminated() || is_out_of_time || control_.interrupted() || is_finished()) return false;
    if (!run_failed(first_status)) return true;
    subject_.profile().warn(
        {.message = "run " + std::to_string(runs_) + " ended with status " + std::to_string(program_.status()) +
                    ", so no more were made.\n  If a run uses up its input or refuses to overwrite its "
                    "output, add --prepare or --input."});
    return false;
  }

  bool run_failed(int first_status) { return program_.status() != first_status || program_.fatal_signal() != 0; }
  [[nodiscard]] bool is_finished() const { return options_.until_settled && planner_.settled(); }

  void run_once() {
    const int last_status = program_.status();
    // If the program turns out to have no point, its first run after the warm-up is where the targets come from.
    const bool may_lack_points =
        options_.repeat > 1 && options_.program.progress.empty() && !program_.check().has_progress_points;
    if (may_lack_points && options_.targets.empty() && !has_surveyed_) {
      has_surveyed_ = !subject_.is_warming_up();
      if (has_surveyed_) subject_.keep_first_run();
    } else if (whole_runs_) {
      subject_.offer_leads(planner_);
      if (whole_runs_->needs_trial()) subject_.offer_targets(planner_, program_.run_time());
      whole_runs_->prepare(planner_);
    }
    subject_.start();
    ++runs_;
    if (may_lack_points) subject_.begin_measuring();
    while (subject_.wait({})) {
      whole_runs_ || !subject_.is_live() ? idle() : experiment();
      show_status();
    }
    runner_.rest();
    subject_.catch_up();
    if (!whole_runs_ || program_.was_terminated() || control_.interrupted() || run_failed(last_status)) return;
    if (const std::optional<Pair> pair = whole_runs_->complete(program_.started(), program_.run_time()))
      observe(*pair, whole_runs_->point());
  }

  void idle() {
    subject_.wait(10ms);
    // While a whole run is being timed, the cores are the program's.
    if (!whole_runs_) subject_.catch_up();
  }

  void experiment() {
    if (!runner_.await_progress()) return;
    subject_.forget_first_run();
    subject_.offer_targets(planner_, runner_.interval());
    const std::optional<experiments::Trial> trial = planner_.next();
    if (!trial) return idle();
    if (const std::optional<Pair> pair = runner_.run(*trial)) observe(*pair, runner_.primary());
    if (is_finished()) subject_.terminate();
  }

  void observe(const Pair& pair, PointId primary) {
    planner_.observe(pair, primary);
    if (pairs_++ == 0) first_pair_at_ = pair.baseline.start;
  }

  [[nodiscard]] std::string time_to_settle() const {
    // Before that, neither the noise nor the targets are known.
    constexpr std::size_t kPairsToTell = 8;
    const std::size_t needed = pairs_ < kPairsToTell ? 0 : planner_.pairs_to_settle();
    if (needed == 0) return "";
    const auto time = std::chrono::ceil<std::chrono::seconds>((subject_.now() - first_pair_at_) / pairs_ * needed);
    if (time > 1h) return ", over an hour to settle";
    return ", about " +
           (time < 100s ? std::to_string(time / 1s) + " s" : std::to_string((time + 30s) / 1min) + " min") +
           " to settle";
  }

  void show_status() {
    if (!control_.on_status || subject_.now() < next_status_) return;
    next_status_ = subject_.now() + 250ms;
    const bool has_progress = whole_runs_ || program_.points().total_visits() > 0;
    const std::string run =
        options_.repeat > 1 ? "run " + std::to_string(runs_) + " of " + std::to_string(options_.repeat) + ", " : "";
    control_.status("causal: " + std::to_string(subject_.now() / 1s) + " s, " + run +
                    (subject_.is_warming_up() ? "warming up"
                     : has_progress           ? planner_.status() + time_to_settle()
                                              : "waiting for a progress point"));
  }

  /// Of any process, since a script may have started it.
  symbols::Interpreter interpreter() {
    for (const ModuleId module : program_.modules().ids()) {
      if (const symbols::Interpreter found = program_.symbolizer().interpreter(module);
          found != symbols::Interpreter::kNone)
        return found;
    }
    return symbols::Interpreter::kNone;
  }

  std::string reason_for_no_pairs() {
    const std::string& program = subject_.profile().command.front();
    const std::uint64_t visits = program_.points().total_visits();
    if (subject_.profile().elapsed <= options_.warmup)
      return program + " ended during the warm-up.\n  Shorten --warmup.";
    if (visits == 0 && !whole_runs_) {
      return program + " never reached a progress point.\n  " + program::how_to_mark_progress(interpreter()) + "\n  " +
             (interpreter() == symbols::Interpreter::kNone ? "(`causal doctor` suggests some). " : "") +
             "Or make the whole run the unit: --repeat 100";
    }

    if (whole_runs_)
      return std::to_string(runs_) + " runs were too few or too short.\n  Raise --repeat; each pair takes two runs.";
    return program + " made too few visits, or too briefly (" + std::to_string(visits) + " in " +
           std::to_string(subject_.profile().elapsed / 1ms) +
           " ms).\n  Give it more work, add --repeat, or choose a point that is visited more often.";
  }

  void explain_drops() {
    const std::string text = runner_.dropped().explain();
    // So many make the answer less sure, which readers of the profile should know too.
    constexpr double kTellingShare = 0.5;
    if (text.empty()) return;
    runner_.dropped().share() > kTellingShare ? subject_.profile().warn({.message = text}) : control_.notice(text);
  }

  void explain_emptiness() {
    if (const int signal = program_.fatal_signal();
        signal != 0 && !program_.was_terminated() && !control_.interrupted()) {
      subject_.profile().warn({.message = std::string("the program was killed by a signal (") + strsignal(signal) +
                                          "). The profile holds what came before."});
    }
    const std::vector<Target>& targets = subject_.profile().targets;
    const bool is_native = interpreter() == symbols::Interpreter::kNone;
    if (is_native && program_.check().starts_programs && options_.targets.empty() && pairs_ > 0 &&
        std::ranges::count(targets, TargetKind::kLine, &Target::kind) == 0) {
      subject_.profile().warn({.message =
                                   "the busy code has no debug information, so only its functions can be named.\n"
                                   "  Build it with -g (for Cargo, debug = true), or install its debug package."});
    }
    if (subject_.has_only_foreign_code()) {
      subject_.profile().warn(
          {.message =
               std::string("no sample had a frame in scope, so there was no line or function to speed up.\n  ") +
               (is_native
                    ? "Build with -g, or change the scope with --include and --exclude."
                    : "The standard library and installed packages are not in scope. Add one with --include PATH.")});
    } else if (pairs_ == 0 && runner_.dropped().count(experiments::DroppedPairs::Cause::kOverBudget) == 0 &&
               program_.has_runtime() && (options_.targets.empty() || !targets.empty())) {
      // Without the runtime, or without any of the named targets, another warning says why.
      subject_.profile().warn({.message = "no experiments ran: " + reason_for_no_pairs()});
    }
  }

  const RunOptions& options_;
  const RunControl& control_;
  experiments::LiveSubject subject_;
  program::ProfiledProgram& program_ = subject_.program();
  experiments::PairRunner runner_;
  experiments::Planner planner_;
  std::optional<experiments::WholeRuns> whole_runs_;
  int runs_ = 0;
  bool has_surveyed_ = false;
  std::size_t pairs_ = 0;
  Nanoseconds first_pair_at_{};
  Nanoseconds next_status_{};
};

}  // namespace

Options start_options(RunOptions& options) {
  return Options{
             {"output,o", kFile, options.output, "where the profile goes (profile.causal)"},
             {"warmup", kDuration, options.warmup, "leave this much of the start out"},
             {"seed", kCount, options.seed, "make the planner's choices repeatable"},
             {"clock", one_of({"real", "virtual"}), options.clock,
              "virtual slows the monotonic clocks, for a program that paces itself"},
         } +
         options_of(options.program);
}

Options options_of(experiments::TargetNames& targets) {
  return {
      {"line", kLine, targets.lines, "speed up this line"},
      {"function", kName, targets.functions, "speed up this function and its callees"},
      {"waits", one_of({"disk", "network", "sleep"}), targets.waits, "shorten all waits of this kind"},
      {"thread", kGlob, targets.threads, "speed up the threads of this name"},
      {"process", kGlob, targets.processes, "speed up the processes whose command line matches"},
  };
}

Syntax syntax_of(RunOptions& options) {
  const Options own{
      {"speedup", kPercent, options.speedups, "by this much, from 0 to 90"},
      {"repeat", kCount, options.repeat, "run the program N times; with no progress point, a run is the unit"},
      {"pid,p", kPid, options.program.standby_pid, "take a running program that `causal standby` started"},
      {"max-slowdown", kPercent, options.max_slowdown, "the most throughput to take in any 5 s; 25 with --pid"},
      {"duration", kDuration, options.duration, "stop this long after the warm-up, and end a launched program"},
      {"until-settled", kFlag, options.until_settled, "stop once the ranking has settled"},
  };
  return {
      "causal run [options] -- PROGRAM [ARGS]\n"
      "       causal run [options] --pid PID [--duration 30s]\n\n"
      "Runs the program, makes one piece of it after another virtually faster, and\n"
      "measures what that gains. Without targets or speedups, it chooses them.",
      options_of(options.targets) + own + start_options(options), true};
}

experiments::SubjectSettings RunOptions::subject() const {
  experiments::SubjectSettings settings = *this;
  settings.program.virtual_clock = clock == "virtual";
  return settings;
}

void check_speedup(int speedup) {
  // At 100, virtual time could stand still.
  constexpr int kGreatestSpeedup = 90;
  if (speedup < 0 || speedup > kGreatestSpeedup)
    throw Error("--speedup takes a percentage from 0 to 90, not " + std::to_string(speedup) + ".");
}

StoredProfile run(const RunOptions& options, const RunControl& control) {
  check_options(options);
  return RunLoop(options, control).run();
}

}  // namespace causal::commands
