#include "commands/session.h"

#include <mutex>
#include <thread>

#include "experiments/engine/pair_runner.h"
#include "experiments/estimate/gain.h"
#include "libcausal/base/error.h"

namespace causal::commands {

using namespace std::chrono_literals;

namespace {

void heed_checks(std::span<const Pair> checks, const Pair& last, PointId point, experiments::ExperimentResult& result) {
  const PointKind kind = result.point.kind;
  const experiments::Witnesses witnesses =
      experiments::hear_witnesses(checks, last.target, last.grain, point, experiments::main_metric(kind));
  if (kind == PointKind::kThroughput && cannot_gain(witnesses))
    result.estimate = no_gain(witnesses, result.speedup, result.estimate.pairs);
  result.check = check_gain(witnesses, result.estimate, result.speedup, result.speedup);
  if (!result.check) return;
  result.estimate = widened(result.estimate, result.check->error, result.check->passed);
  if (!result.check->passed) result.warnings.push_back("the self-check failed: " + why_unreliable(*result.check));
}

}  // namespace

struct Session::State {
  explicit State(const RunOptions& options)
      : subject(options.subject(), no_control), runner(subject), random(options.seed.value_or(0)) {}

  /// Keeps the rings drained while the caller thinks.
  void idle(const std::stop_token& stop) {
    for (bool is_running = true; is_running && !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
      const std::lock_guard lock(mutex);
      runner.rest();
      is_running = subject.wait({});
      subject.catch_up();
    }
  }

  PointId find_point(const std::string& name) {
    if (name.empty()) return runner.primary();
    const std::vector<Point>& points = subject.profile().points;
    const auto found = std::ranges::find(points, name, &Point::name);
    if (found == points.end()) throw Error("the program has reached no progress point named '" + name + "'.");
    return found - points.begin();
  }

  std::vector<Pair> run_pairs(TargetId target, const ExperimentRequest& request, const RunControl& control) {
    constexpr std::size_t kFewestPairs = 8;
    constexpr Nanoseconds kPatience = 30s;
    std::vector<Pair> pairs;
    const Nanoseconds began = subject.now();
    for (Nanoseconds last_pair = began; subject.now() < began + request.duration || pairs.size() < kFewestPairs;) {
      if (control.interrupted()) throw Error("the experiment was stopped.");
      if (!subject.wait({})) {
        if (pairs.size() >= kFewestPairs) break;
        throw Error("the program ended before the experiment did.\n  Give it more work, or a shorter duration.");
      }
      if (subject.now() > last_pair + kPatience) {
        throw Error(
            "the program has made no progress for 30 s.\n  Add CAUSAL_PROGRESS where a unit of work ends, or name a "
            "progress function.");
      }
      const experiments::Trial trial{target, request.speedup, Role::kConfirm, random() % 2 == 0};
      std::optional<Pair> pair = runner.await_progress() ? runner.run(trial) : std::nullopt;
      if (!pair) continue;
      if (!pairs.empty() && pair->generation() > pairs.back().generation()) pairs.clear();
      pairs.push_back(*pair);
      last_pair = subject.now();
      control.status(std::to_string(pairs.size()) + " pairs on " + subject.profile().targets[target].name);
    }
    control.status("");
    return pairs;
  }

  const RunControl no_control;
  std::mutex mutex;
  std::mutex closing;
  experiments::LiveSubject subject;
  experiments::PairRunner runner;
  std::mt19937_64 random;
  std::optional<StoredProfile> result;
  std::jthread idler;
};

Options options_of(ExperimentRequest& request) {
  return options_of(request.targets) +
         Options{
             {"speedup", kPercent, request.speedup, "by this much, from 0 to 90 (50)"},
             {"point", kName, request.point, "the progress point to judge by"},
             {"duration", kDuration, request.duration, "go on for this long, or until there are eight pairs (2s)"},
         };
}

Session::Session(const RunOptions& options) : state_(std::make_unique<State>(options)) {
  state_->subject.start();
  state_->idler = std::jthread([state = state_.get()](const std::stop_token& stop) { state->idle(stop); });
}

Session::~Session() {
  try {
    close();
  } catch (const std::exception&) {  // Whoever wants to know calls `close`.
  }
}

experiments::ExperimentResult Session::experiment(const ExperimentRequest& request, const RunControl& control) {
  State& state = *state_;
  check_speedup(request.speedup);
  if (request.targets.empty())
    throw Error("an experiment needs a target: a line, a function, a kind of wait or a thread.");
  const std::lock_guard lock(state.mutex);
  if (state.result) throw Error("the session is closed.");
  const TargetId target = state.subject.name_together(request.targets);
  const std::vector<Pair> pairs = state.run_pairs(target, request, control);
  const PointId point = state.find_point(request.point);
  state.subject.review();
  const Profile& profile = state.subject.profile();
  experiments::ExperimentResult result{profile.targets[target].name, profile.points[point], request.speedup};
  const std::optional<experiments::Estimate> estimate =
      experiments::estimate_gain(pairs, point, experiments::main_metric(result.point.kind));
  if (!estimate)
    throw Error("too few visits to '" + result.point.name +
                "' fell within the experiment.\n  Give it a longer duration.");
  result.estimate = *estimate;
  heed_checks(state.subject.checks(), pairs.back(), point, result);
  for (const Warning& warning : profile.warnings) {
    const bool concerns = (warning.target.empty() || warning.target == result.target) &&
                          (warning.point.empty() || warning.point == result.point.name);
    if (concerns) result.warnings.push_back(warning.message);
  }
  return result;
}

const StoredProfile& Session::close() {
  State& state = *state_;
  const std::lock_guard closing(state.closing);
  state.idler = {};
  const std::lock_guard lock(state.mutex);
  if (!state.result) {
    state.subject.terminate();
    while (state.subject.wait(10ms)) {
    }
    state.result = state.subject.finish();
  }
  return *state.result;
}

int Session::pid() const { return state_->subject.program().pid(); }

}  // namespace causal::commands
