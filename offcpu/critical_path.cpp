#include "offcpu/critical_path.h"

#include <cmath>
#include <ranges>

#include "libcausal/profile/limits.h"
#include "offcpu/thread_index.h"

namespace causal::offcpu {
namespace {

/// A thread at a moment when it was not waiting.
struct Position {
  int tid = 0;
  ThreadId thread = 0;
  Nanoseconds time{};
};

Nanoseconds start_of(const Sample& sample) {
  return sample.time - Nanoseconds(std::llround(std::min(sample.weight, static_cast<double>(kMaxDuration.count()))));
}

bool needs_no_waker(Activity wait) {
  return wait == Activity::kDisk || wait == Activity::kSleep || wait == Activity::kPageFault;
}

class PathWalker {
 public:
  explicit PathWalker(const Profile& profile)
      : profile_(profile),
        wakes_(profile.wakes, [](const Wake& wake) { return wake.tid; }),
        untraced_(profile.samples,
                  [&](const Sample& sample) { return sample.untraced ? tid_of(profile, sample.thread) : 0; }) {
    for (ThreadId id = 0; id < profile.threads.size(); ++id) entries_[tid_of(profile, id)] = id;
    for (const Wake& wake : profile.wakes) {
      if (wake.release == Release::kExit) exits_.push_back({wake.tid, wake.thread, wake.ended + Nanoseconds(1)});
    }
    std::ranges::stable_sort(exits_, {}, &Position::time);
    for (const Sample& sample : profile.samples)
      note_life(sample.thread, sample.activity == Activity::kAllocation ? sample.time : start_of(sample));
    for (const Usage& usage : profile.usage) note_life(usage.thread, usage.time - wall_time(usage));
  }

  /// The last exit, unless another process went on after it. Of a program that was killed, its last sign of life.
  [[nodiscard]] Position end_of_run() const {
    Position last = exits_.empty() ? Position{.time = Nanoseconds::min()} : exits_.back();
    const int exited = exits_.empty() ? -1 : profile_.threads[last.thread].pid;
    const auto consider = [&](const Position& other) {
      if (other.time > last.time && profile_.threads[other.thread].pid != exited) last = other;
    };
    for (const Wake& wake : profile_.wakes) consider({wake.tid, wake.thread, wake.ended});
    for (const Sample& sample : profile_.samples) {
      if (is_on_cpu(sample.activity)) consider({tid_of(profile_, sample.thread), sample.thread, sample.time});
    }
    return last;
  }

  /// Adds the pieces from `begin` to `end`.
  void walk(Nanoseconds begin, Position end, std::vector<PathPiece>& path) {
    begin_ = begin;
    reached_ = end.time;
    // A sound profile's path meets no wake twice.
    for (std::size_t steps = 0; reached_ > begin && steps <= 2 * profile_.wakes.size(); ++steps) end = step_back(end);
    add(begin, {.thread = end.thread, .state = PathState::kUnknown, .activity = Activity::kOtherWait});
    path.insert(path.end(), pieces_.rbegin(), pieces_.rend());
    pieces_.clear();
  }

 private:
  void note_life(ThreadId thread, Nanoseconds time) {
    Nanoseconds& first = first_seen_.try_emplace(tid_of(profile_, thread), time).first->second;
    first = std::min(first, time);
  }

  /// Makes the path reach back to `from`.
  void add(Nanoseconds from, PathPiece piece) {
    piece.from = std::max(from, begin_);
    piece.to = reached_;
    if (piece.from >= piece.to) return;
    reached_ = piece.from;
    pieces_.push_back(piece);
  }

  void add_running(Nanoseconds from, const Position& at) {
    const auto later = untraced_.since(at.tid, from);
    const auto past = std::ranges::find_if(later, [&](const Sample* wait) { return start_of(*wait) >= reached_; });
    for (const Sample* wait : std::span(later.begin(), past) | std::views::reverse) {
      add(wait->time, {.thread = at.thread});
      const PathState state = needs_no_waker(wait->activity) ? PathState::kWaiting : PathState::kUnknown;
      add(std::max(from, start_of(*wait)), {wait->thread, {}, {}, state, wait->activity, wait->stack});
    }
    add(from, {.thread = at.thread});
  }

  Position step_back(Position at) {
    const auto earlier = wakes_.before(at.tid, reached_);
    if (earlier.empty()) return leave_unborn(at);
    const Wake& wake = *earlier.back();
    at.thread = wake.thread;
    // A handler of a signal can wake others in the middle of a wait.
    const bool is_over = wake.ended <= reached_;
    if (is_over) add_running(wake.ended, at);
    const bool follows = is_over && (wake.release == Release::kWaker || wake.release == Release::kCreator);
    PathPiece wait{wake.thread, {}, {}, PathState::kWaiting, wake.activity, wake.stack};
    if (wake.release == Release::kUnknown || (!is_over && wake.release == Release::kWaker))
      wait.state = PathState::kUnknown;
    if (follows) wait = {wake.thread, {}, {}, PathState::kQueued, Activity::kRunQueue, wake.stack};
    add(follows ? wake.released : wake.began, wait);
    const Position source = follows ? Position{wake.waker_tid, wake.waker} : at;
    return wake.shortcut && is_over ? take_shortcut(*wake.shortcut, source, wait) : source;
  }

  Position take_shortcut(const Shortcut& shortcut, const Position& source, PathPiece wait) {
    add_running(shortcut.to, source);
    PathPiece sampled = is_off_cpu(shortcut.activity) ? wait : PathPiece{.thread = source.thread};
    sampled.is_sampled = true;
    add(shortcut.from, sampled);
    const auto entry = entries_.find(shortcut.tid);
    return {shortcut.tid, entry == entries_.end() ? source.thread : entry->second};
  }

  /// For a thread whose start is not known. What came before it is unknown too, back to the end of a merged run.
  Position leave_unborn(const Position& at) {
    const auto first = first_seen_.find(at.tid);
    if (first != first_seen_.end()) add_running(first->second, at);
    const auto next = std::ranges::lower_bound(exits_, reached_, {}, &Position::time);
    const bool is_merged = next != exits_.begin() && is_first_process(std::prev(next)->thread);
    const Position earlier = is_merged ? *std::prev(next) : Position{at.tid, at.thread, begin_};
    add(earlier.time, {.thread = at.thread, .state = PathState::kUnknown, .activity = Activity::kOtherWait});
    return earlier;
  }

  [[nodiscard]] bool is_first_process(ThreadId thread) const {
    const auto wakes = wakes_.of(profile_.threads[thread].pid);
    return wakes.empty() || wakes.front()->release != Release::kCreator ||
           wakes.front()->waker_tid == wakes.front()->tid;
  }

  const Profile& profile_;
  ThreadIndex<Wake, &Wake::began> wakes_;
  ThreadIndex<Sample, &Sample::time> untraced_;
  std::unordered_map<int, ThreadId> entries_;
  std::unordered_map<int, Nanoseconds> first_seen_;
  std::vector<Position> exits_;

  Nanoseconds begin_{};
  Nanoseconds reached_{};
  std::vector<PathPiece> pieces_;  ///< Latest first.
};

}  // namespace

std::vector<PathPiece> critical_path(const Profile& profile) {
  std::vector<PathPiece> path;
  if (profile.wakes.empty()) return path;
  PathWalker walker(profile);
  Position end = walker.end_of_run();
  end.time = std::min(end.time, profile.elapsed);
  walker.walk({}, end, path);
  return path;
}

std::vector<PathPiece> critical_paths(const Profile& profile, std::span<const Request> requests) {
  std::vector<PathPiece> paths;
  if (profile.wakes.empty()) return paths;
  PathWalker walker(profile);
  for (const Request& request : requests)
    walker.walk(request.begin, {tid_of(profile, request.end_thread), request.end_thread, request.end}, paths);
  return paths;
}

}  // namespace causal::offcpu
