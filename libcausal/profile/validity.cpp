#include "libcausal/profile/validity.h"

#include <algorithm>

#include "libcausal/profile/limits.h"

namespace causal::inline profile {
namespace {

class Checker {
 public:
  explicit Checker(const Profile& profile) : profile_(profile) {}

  // Differences of clocks that are read at different moments can come out a little below zero.
  bool operator()(Nanoseconds time) const { return time > -kMaxDuration && time < kMaxDuration; }
  bool operator()(const Thread& thread) const { return !thread.process || *thread.process < profile_.processes.size(); }
  bool operator()(const Point& point) const { return point.kind <= PointKind::kLatency; }
  bool operator()(const Target& target) const { return target.kind <= TargetKind::kClass; }

  bool operator()(const Stack& stack) const {
    return std::ranges::all_of(stack, [&](FrameId frame) { return frame < profile_.stacks.frames().size(); });
  }

  bool operator()(const Sample& sample) const {
    return place(sample) && (!sample.cause || place(*sample.cause)) && times(sample.time) && sample.weight >= 0 &&
           sample.weight <= kMaxWeight;
  }

  bool operator()(const Wake& wake) const {
    return place(wake) && thread(wake.waker) && wake.release <= Release::kExit && times(wake.began, wake.ended) &&
           wake.began <= wake.released && wake.released <= wake.ended && (!wake.shortcut || (*this)(*wake.shortcut));
  }

  bool operator()(const Shortcut& shortcut) const {
    return times(shortcut.from, shortcut.to, shortcut.witnessed_at) && shortcut.activity <= kLastActivity;
  }

  bool operator()(const Usage& usage) const {
    return thread(usage.thread) &&
           times(usage.time, usage.user, usage.kernel, usage.blocked, usage.runqueue, usage.throttled);
  }

  bool operator()(const Progress& progress) const {
    return point(progress.point) && times(progress.time, progress.in_flight);
  }

  bool operator()(const Request& request) const {
    return point(request.point) && thread(request.begin_thread) && thread(request.end_thread) &&
           times(request.begin, request.end);
  }

  bool operator()(const Reading& reading) const {
    return point(reading.point) && times(reading.virtual_time, reading.in_flight) && all(reading.latencies);
  }

  bool operator()(const Window& window) const {
    return times(window.start, window.real_time, window.delay, window.in_target) && all(window.readings);
  }

  bool operator()(const Pair& pair) const {
    return pair.target < profile_.targets.size() && pair.speedup >= 0 && pair.speedup <= 100 &&
           pair.role <= Role::kSlowdown && pair.washout >= 0 && pair.grain >= 0 && pair.escape <= Escape::kHotLock &&
           (*this)(pair.baseline) && (*this)(pair.experiment);
  }

  bool operator()(const Phase& phase) const {
    return phase.target < profile_.targets.size() && phase.share >= 0 && phase.share <= kMaxWeight;
  }

  template <class T>
  [[nodiscard]] bool all(const std::vector<T>& entries) const {
    return std::all_of(entries.begin(), entries.end(), *this);
  }

 private:
  [[nodiscard]] bool thread(ThreadId id) const { return id < profile_.threads.size(); }
  [[nodiscard]] bool point(PointId id) const { return id < profile_.points.size(); }
  [[nodiscard]] bool times(auto... time) const { return ((*this)(time) && ...); }

  template <class T>
  [[nodiscard]] bool place(const T& at) const {
    return thread(at.thread) && at.stack < profile_.stacks.stacks().size() && at.activity <= kLastActivity;
  }

  const Profile& profile_;
};

}  // namespace

std::optional<std::string> find_defect(const Profile& profile) {
  const Checker valid(profile);
  const auto defect = [](const std::string& what) { return what + " holds an unknown id or a number out of range"; };
  const Nanoseconds started = profile.started.time_since_epoch();
  if (profile.origin > Origin::kImport || profile.cores < 0 || profile.elapsed.count() < 0 || !valid(profile.elapsed) ||
      started.count() < 0 || started > Nanoseconds::max() / 2) {
    return defect("its description");
  }
  if (!valid.all(profile.stacks.stacks())) return defect("a stack");
  if (!valid.all(profile.threads)) return defect("a thread");
  if (!valid.all(profile.points)) return defect("a progress point");
  if (!valid.all(profile.targets)) return defect("a target");
  if (!valid.all(profile.samples) || !valid.all(profile.critical)) return defect("a sample");
  if (!valid.all(profile.wakes)) return defect("the end of a wait");
  if (!valid.all(profile.usage)) return defect("a thread's usage");
  if (!valid.all(profile.progress)) return defect("a record of progress");
  if (!valid.all(profile.requests)) return defect("a request");
  const auto is_check = [](const Pair& pair) { return pair.role > Role::kConfirm; };
  if (!valid.all(profile.pairs) || std::ranges::any_of(profile.pairs, is_check)) return defect("an experiment");
  if (!valid.all(profile.checks) || !std::ranges::all_of(profile.checks, is_check)) return defect("a check");
  if (!valid.all(profile.phases)) return defect("a target's phase");
  return std::nullopt;
}

}  // namespace causal::profile
