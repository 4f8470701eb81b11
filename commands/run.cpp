#include "commands/run.h"

#include <sys/stat.h>

#include <cstring>

#include "commands/experiment/laboratory.h"
#include "commands/experiment/pair_runner.h"
#include "commands/experiment/whole_runs.h"
#include "libcausal/profile/error.h"

namespace causal {
namespace {

using namespace std::chrono_literals;

void check_options(const RunOptions& options) {
  for (const int speedup : options.speedups) check_speedup(speedup);
  if (options.repeat < 1) throw Error("--repeat needs a number of runs, 1 or more.");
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
        lab_(options, control),
        runner_(lab_),
        planner_({.seed = options.seed.value_or(std::random_device()()),
                  .speedups = options.speedups,
                  .fixed_targets = !options.targets.empty()}) {}

  RunResult run() {
    if (input_is_read_once(options_))
      control_.notice("all runs share one standard input. If the program reads it, use --input FILE.");
    run_once();
    const int first_status = lab_.program().status();
    while (runs_ < options_.repeat && should_go_on(first_status)) {
      if (!whole_runs_ && lab_.parts().points.total_visits() == 0) whole_runs_.emplace(lab_);
      run_once();
    }
    control_.status("");
    explain_emptiness();
    return lab_.finish(lab_.program().status());
  }

 private:
  bool should_go_on(int first_status) {
    ProfiledProgram& program = lab_.program();
    const bool is_out_of_time = options_.duration && lab_.now() >= options_.warmup + *options_.duration;
    if (lab_.parts().terminated_at || is_out_of_time || control_.interrupted() || is_finished()) return false;
    if (!run_failed(first_status)) return true;
    program.warn({.message = "run " + std::to_string(runs_) + " ended with status " + std::to_string(program.status()) +
                             ", so no more were made.\n  If a run uses up its input or refuses to overwrite its "
                             "output, add --prepare or --input."});
    return false;
  }

  bool run_failed(int first_status) {
    return lab_.program().status() != first_status || lab_.parts().tree->fatal_signal() != 0;
  }
  [[nodiscard]] bool is_finished() const { return options_.until_settled && planner_.settled(); }

  void run_once() {
    const int last_status = lab_.program().status();
    if (whole_runs_) whole_runs_->prepare(planner_);
    lab_.start();
    ++runs_;
    // If the program turns out to have no point, its first run is where the targets come from.
    if (options_.repeat > 1 && options_.program.progress.empty() && !lab_.parts().check.has_progress_points)
      lab_.begin_measuring();
    while (lab_.pump({})) {
      whole_runs_ || !lab_.is_live() ? idle() : experiment();
      show_status();
    }
    runner_.rest();
    lab_.catch_up();
    if (!whole_runs_ || lab_.parts().terminated_at || control_.interrupted() || run_failed(last_status)) return;
    if (const std::optional<Pair> pair = whole_runs_->complete()) observe(*pair, whole_runs_->point());
  }

  void idle() {
    lab_.pump(10ms);
    // While a whole run is being timed, the cores are the program's.
    if (!whole_runs_) lab_.catch_up();
  }

  void experiment() {
    if (!runner_.await_progress()) return;
    lab_.offer_targets(planner_, runner_.interval());
    const std::optional<Trial> trial = planner_.next();
    if (!trial) return idle();
    if (const std::optional<Pair> pair = runner_.run(*trial)) observe(*pair, runner_.primary());
    if (is_finished()) lab_.terminate();
  }

  void observe(const Pair& pair, PointId primary) {
    planner_.observe(pair, primary);
    ++pairs_;
  }

  void show_status() {
    if (!control_.on_status || lab_.now() < next_status_) return;
    next_status_ = lab_.now() + 250ms;
    const bool has_progress = whole_runs_ || lab_.parts().points.total_visits() > 0;
    const std::string run =
        options_.repeat > 1 ? "run " + std::to_string(runs_) + " of " + std::to_string(options_.repeat) + ", " : "";
    control_.status("causal: " + std::to_string(lab_.now() / 1s) + " s, " + run +
                    (lab_.is_warming_up() ? "warming up"
                     : has_progress       ? planner_.status()
                                          : "waiting for a progress point"));
  }

  std::string reason_for_no_pairs() {
    const std::string& program = options_.program.launch.command.front();
    const std::uint64_t visits = lab_.parts().points.total_visits();
    if (lab_.profile().elapsed <= options_.warmup) return program + " ended during the warm-up.\n  Shorten --warmup.";
    if (visits == 0 && !whole_runs_) {
      return program +
             " never reached a progress point.\n"
             "  Add CAUSAL_PROGRESS where a unit of work ends, or name a function: --progress FUNCTION\n"
             "  (`causal doctor` suggests some). Or make the whole run the unit: --repeat 100";
    }

    if (whole_runs_)
      return std::to_string(runs_) + " runs were too few or too short.\n  Raise --repeat; each pair takes two runs.";
    return program + " made too few visits, or too briefly (" + std::to_string(visits) + " in " +
           std::to_string(lab_.profile().elapsed / 1ms) +
           " ms).\n  Give it more work, add --repeat, or choose a point that is visited more often.";
  }

  void explain_emptiness() {
    ProfiledProgram& program = lab_.program();
    if (const int signal = lab_.parts().tree->fatal_signal();
        signal != 0 && !lab_.parts().terminated_at && !control_.interrupted()) {
      program.warn({.message = std::string("the program was killed by a signal (") + strsignal(signal) +
                               "). The profile holds what came before."});
    }
    const std::vector<Target>& targets = lab_.profile().targets;
    if (lab_.parts().check.starts_programs && options_.targets.empty() && pairs_ > 0 &&
        std::ranges::count(targets, TargetKind::kLine, &Target::kind) == 0) {
      program.warn({.message = "the busy code has no debug information, so only its functions can be named.\n"
                               "  Build it with -g (for Cargo, debug = true), or install its debug package."});
    }
    if (lab_.has_only_foreign_code()) {
      program.warn({.message = "no sample had a frame in scope, so there was no line or function to speed up.\n"
                               "  Build with -g, or change the scope with --include and --exclude."});
    } else if (pairs_ == 0 && lab_.parts().has_seen_threads && (options_.targets.empty() || !targets.empty())) {
      // Without the runtime, or without any of the named targets, another warning says why.
      program.warn({.message = "no experiments ran: " + reason_for_no_pairs()});
    }
  }

  const RunOptions& options_;
  const RunControl& control_;
  Laboratory lab_;
  PairRunner runner_;
  Planner planner_;
  std::optional<WholeRuns> whole_runs_;
  int runs_ = 0;
  std::size_t pairs_ = 0;
  Nanoseconds next_status_{};
};

}  // namespace

void check_speedup(int speedup) {
  // At 100, virtual time could stand still.
  constexpr int kGreatestSpeedup = 90;
  if (speedup < 0 || speedup > kGreatestSpeedup)
    throw Error("--speedup takes a percentage from 0 to 90, not " + std::to_string(speedup) + ".");
}

RunResult run(const RunOptions& options, const RunControl& control) {
  check_options(options);
  return RunLoop(options, control).run();
}

}  // namespace causal
