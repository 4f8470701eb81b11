#include "offcpu/cpu_weights.h"

#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

void share_out(const std::vector<CpuPoint>& points, Nanoseconds total, ThreadId thread, std::vector<Sample>& samples) {
  if (total <= Nanoseconds{}) return;
  const double weight = static_cast<double>(total.count()) / static_cast<double>(points.size());
  for (const CpuPoint& point : points) samples.push_back({thread, point.stack, point.activity, point.time, weight});
}

}  // namespace

void CpuWeigher::settle(const Usage& usage, bool is_last, StackTable& stacks, std::vector<Sample>& samples) {
  // Interrupts and page faults strike anywhere, and seldom come to more than this.
  constexpr int kIncidentalKernelPercent = 5;
  // More than this with no glimpse means that the thread's stacks cannot be had.
  constexpr std::chrono::milliseconds kLongestUnplaced(200);

  unplaced_ += usage;
  const Nanoseconds cpu = cpu_time(unplaced_);
  if (whole_.empty() && user_only_.empty() && !is_last && cpu < kLongestUnplaced) return;
  needs_kernel_stacks_ = unplaced_.kernel * 100 > cpu * kIncidentalKernelPercent;

  const auto add_unseen = [&](const char* name, Activity activity, Nanoseconds time) {
    if (time <= Nanoseconds{}) return;
    samples.push_back(
        {usage.thread, placeholder_stack(stacks, name), activity, usage.time, static_cast<double>(time.count()), 0});
  };
  if (!whole_.empty() && (needs_kernel_stacks_ || user_only_.empty())) {
    share_out(whole_, cpu, usage.thread, samples);
  } else if (user_only_.empty()) {
    add_unseen("[running, stack not seen]", Activity::kUser, unplaced_.user);
    add_unseen("[kernel, caller not seen]", Activity::kKernel, unplaced_.kernel);
  } else if (needs_kernel_stacks_) {
    share_out(user_only_, unplaced_.user, usage.thread, samples);
    add_unseen("[kernel, caller not seen]", Activity::kKernel, unplaced_.kernel);
  } else {
    share_out(user_only_, cpu, usage.thread, samples);
  }
  whole_.clear();
  user_only_.clear();
  unplaced_ = {};
}

}  // namespace causal::offcpu
