#include "experiments/plan/backlog.h"

#include <algorithm>
#include <cmath>

namespace causal::experiments {
namespace {

/// A smaller imbalance cannot move a gain by more than a few points.
constexpr double kLeastShift = 0.12;
/// With this many calls counted, a shift of this size is no accident even in one pair.
constexpr double kPlainCallCount = 400;
constexpr double kPlainShift = 0.2;
/// Work that only moves between the threads of a pool leaves their total as it was.
constexpr double kLeastTotalShift = 0.04;
constexpr double kLeastAgreement = 0.9;
constexpr double kLeastPairs = 3;
/// Of the busiest thread's work. Others are housekeeping that runs by the clock.
constexpr double kLeastWorkShare = 0.1;

double shift_between(double baseline, double experiment) {
  return baseline + experiment > 0 ? 2 * (experiment - baseline) / (baseline + experiment) : 0;
}

Nanoseconds total_work(const WindowLoad& window) {
  Nanoseconds total{};
  for (const auto& [tid, load] : window.threads) total += load.work;
  return total;
}

bool is_consistent(double mean, double squares, double count) {
  const double variance = std::max(0.0, squares - count * mean * mean) / (count - 1);
  // Student's t at about one in a thousand, since every thread is tested after every pair.
  const double standard_errors = 4 + 60 / ((count - 1) * (count - 1));
  return std::abs(mean) >= standard_errors * std::sqrt(variance / count);
}

}  // namespace

void BacklogJudge::observe(const WindowLoad& baseline, const WindowLoad& experiment) {
  if (baseline.visits == 0 || experiment.visits == 0) return;
  const double scale = static_cast<double>(baseline.visits) / static_cast<double>(experiment.visits);
  Nanoseconds most_work{};
  for (const auto& [tid, load] : baseline.threads) most_work = std::max(most_work, load.work);
  std::erase_if(threads_, [&](const auto& thread) { return !baseline.threads.contains(thread.first); });
  baseline_work_ += to_seconds(total_work(baseline));
  experiment_work_ += scale * to_seconds(total_work(experiment));
  for (const auto& [tid, before] : baseline.threads) {
    const auto found = experiment.threads.find(tid);
    if (found == experiment.threads.end()) continue;
    const ThreadLoad& after = found->second;
    const bool matters = std::max(before.work, after.work) >= kLeastWorkShare * most_work;
    const double work = matters ? shift_between(to_seconds(before.work), scale * to_seconds(after.work)) : 0;
    Shifts& shifts = threads_[tid];
    shifts.pairs += 1;
    shifts.work += work;
    shifts.work_squares += work * work;
    const double calls = shift_between(static_cast<double>(before.calls), scale * static_cast<double>(after.calls));
    shifts.calls += calls;
    shifts.call_squares += calls * calls;
    shifts.excess_calls += scale * static_cast<double>(after.calls) - static_cast<double>(before.calls);
    shifts.call_count += static_cast<double>(before.calls + after.calls);
  }
}

bool BacklogJudge::sees_backlog() const {
  // The threads beyond a queue all do more, or all less. In a pool, what one gains by chance another loses.
  double net = 0;
  double gross = 0;
  for (const auto& [tid, shifts] : threads_) net += shifts.excess_calls, gross += std::abs(shifts.excess_calls);
  if (std::abs(net) < kLeastAgreement * gross) return false;
  const double total = shift_between(baseline_work_, experiment_work_);
  return std::abs(total) >= kLeastTotalShift && std::ranges::any_of(threads_, [total](const auto& thread) {
           const Shifts& shifts = thread.second;
           const double work = shifts.work / shifts.pairs;
           const double calls = shifts.calls / shifts.pairs;
           const double smaller = work * calls > 0 && work * total > 0 ? std::min(std::abs(work), std::abs(calls)) : 0;
           if (smaller >= kPlainShift && shifts.call_count >= kPlainCallCount) return true;
           if (smaller < kLeastShift || shifts.pairs < kLeastPairs) return false;
           return is_consistent(work, shifts.work_squares, shifts.pairs) ||
                  is_consistent(calls, shifts.call_squares, shifts.pairs);
         });
}

bool BacklogJudge::sees_backlog_in_work() const {
  const double total = shift_between(baseline_work_, experiment_work_);
  return std::abs(total) >= kLeastTotalShift && std::ranges::any_of(threads_, [total](const auto& thread) {
           const Shifts& shifts = thread.second;
           const double work = shifts.work / shifts.pairs;
           return work * total > 0 && std::abs(work) >= kLeastShift && shifts.pairs >= kLeastPairs &&
                  is_consistent(work, shifts.work_squares, shifts.pairs);
         });
}

}  // namespace causal::experiments
