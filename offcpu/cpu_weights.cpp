#include "offcpu/cpu_weights.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

constexpr char kUnseenUser[] = "[running, stack not seen]";
constexpr char kUnseenKernel[] = "[kernel, caller not seen]";

/// Interrupts and page faults strike anywhere, and seldom come to more than 5%.
bool has_kernel_work(const Usage& usage) { return usage.kernel * 20 > cpu_time(usage); }

}  // namespace

// More than this with no glimpse means that the thread's stacks cannot be had.
CpuWeigher::CpuWeigher(Nanoseconds period)
    : longest_unplaced_(std::max<Nanoseconds>(std::chrono::milliseconds(200), 40 * period)) {}

void CpuWeigher::add(const CpuPoint& point, Source source) {
  is_exact_ = source == Source::kAllModes;
  if (source == Source::kUserMode) return blind_.push_back(point);
  const bool is_in_call = source == Source::kStop && point.activity == Activity::kKernel;
  (is_in_call ? in_calls_ : elsewhere_).points.push_back(point);
  stops_ += source == Source::kStop ? 1 : 0;
  stops_in_calls_ += is_in_call ? 1 : 0;
}

bool CpuWeigher::needs_kernel_stacks() const { return has_kernel_work(recent_) || cpu_time(recent_) == Nanoseconds{}; }

/// Kernel time that far more than explains the stops in calls is that of page faults and interrupts.
double CpuWeigher::share_of_kernel_in_calls() const {
  if (is_exact_ || (stops_in_calls_ == 0 && !has_kernel_work(total_))) return 0;
  if (stops_ == 0 || total_.kernel <= Nanoseconds{}) return 1;
  const double expected = stops_ * to_seconds(total_.kernel) / to_seconds(cpu_time(total_));
  const bool may_be_chance = stops_in_calls_ >= expected - 2 * std::sqrt(expected);
  return may_be_chance ? 1 : stops_in_calls_ / expected;
}

/// False if the pool's time is given up as unseen.
bool CpuWeigher::share_out(Pool& pool, ThreadId thread, bool is_last, std::vector<Sample>& samples) const {
  if (pool.unplaced <= Nanoseconds{}) {
    // The kernel's split moves by whole ticks, so the time of these may be still to come.
    pool.points.erase(pool.points.begin(), pool.points.end() - std::min<std::ptrdiff_t>(std::ssize(pool.points), 1));
    return true;
  }
  const bool are_new = !pool.points.empty();
  if (!are_new && pool.unplaced >= longest_unplaced_) pool.last_points.clear();
  if (!are_new && pool.unplaced < longest_unplaced_ && !is_last) return true;
  if (are_new) pool.last_points = std::exchange(pool.points, {});
  if (pool.last_points.empty()) return false;

  const double weight = static_cast<double>(pool.unplaced.count()) / static_cast<double>(pool.last_points.size());
  for (const CpuPoint& point : pool.last_points) {
    samples.push_back(
        {thread, point.stack, point.activity, are_new ? point.time : recent_.time, weight, are_new ? 1U : 0U});
  }
  pool.unplaced = {};
  return true;
}

void CpuWeigher::settle(const Usage& usage, bool is_last, StackTable& stacks, std::vector<Sample>& samples) {
  total_ += usage;
  // One part in a few is kept, since a single interval has too few ticks to tell the split.
  recent_.user = recent_.user * 3 / 4 + usage.user;
  recent_.kernel = recent_.kernel * 3 / 4 + usage.kernel;
  recent_.time = usage.time;

  const double in_calls = share_of_kernel_in_calls();
  const Nanoseconds call_time(std::llround(in_calls * static_cast<double>(usage.kernel.count())));
  in_calls_.unplaced += call_time;
  elsewhere_.unplaced += cpu_time(usage) - call_time;
  const bool has_faults = in_calls < 1 && has_kernel_work(usage);
  if (!has_faults || elsewhere_.points.empty())
    elsewhere_.points.insert(elsewhere_.points.end(), blind_.begin(), blind_.end());
  blind_.clear();

  const auto place = [&](Pool& pool, const char* unseen, Activity activity) {
    if (share_out(pool, usage.thread, is_last, samples)) return;
    samples.push_back({usage.thread, placeholder_stack(stacks, unseen), activity, usage.time,
                       static_cast<double>(std::exchange(pool.unplaced, {}).count()), 0});
  };
  if (is_exact_) elsewhere_.unplaced += std::exchange(in_calls_.unplaced, {});
  place(elsewhere_, kUnseenUser, Activity::kUser);
  place(in_calls_, kUnseenKernel, Activity::kKernel);
}

bool is_unseen_cpu(const StackTable& stacks, const Sample& sample) {
  if (sample.count > 0 || stacks.stack(sample.stack).size() != 1) return false;
  const std::string& name = stacks.frame(stacks.stack(sample.stack).front()).function;
  return name == kUnseenUser || name == kUnseenKernel;
}

}  // namespace causal::offcpu
