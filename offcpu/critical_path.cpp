#include "offcpu/critical_path.h"

#include <cmath>
#include <unordered_set>
#include <utility>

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

/// Where the path went to a waker, and how many pieces it had then.
struct Turn {
  const Wake* wake = nullptr;
  std::size_t pieces = 0;
};

Nanoseconds start_of(const Sample& sample) {
  return sample.time - Nanoseconds(std::llround(std::min(sample.weight, static_cast<double>(kMaxDuration.count()))));
}

bool needs_no_waker(Activity wait) {
  return wait == Activity::kDisk || wait == Activity::kSleep || wait == Activity::kPageFault;
}

PathPiece piece_of(const Sample& wait) {
  const PathState state = needs_no_waker(wait.activity) ? PathState::kWaiting : PathState::kUnknown;
  return {wait.thread, {}, {}, state, wait.activity, wait.stack};
}

PathPiece unknown_on(ThreadId thread) {
  return {.thread = thread, .state = PathState::kUnknown, .activity = Activity::kOtherWait};
}

class PathWalker {
 public:
  explicit PathWalker(const Profile& profile)
      : profile_(profile),
        wakes_(profile.wakes, [](const Wake& wake) { return wake.tid; }),
        waits_(profile.samples,
               [&](const Sample& sample) { return is_blocked(sample.activity) ? tid_of(profile, sample.thread) : 0; }),
        usage_(profile.usage, [&](const Usage& usage) { return tid_of(profile, usage.thread); }) {
    for (ThreadId id = 0; id < profile.threads.size(); ++id) {
      entries_[tid_of(profile, id)] = id;
      if (profile.threads[id].tid != profile.threads[id].pid) threaded_.insert(profile.threads[id].pid);
    }
    for (const Wake& wake : profile.wakes) {
      if (wake.release == Release::kExit) exits_.push_back({wake.tid, wake.thread, wake.ended});
    }
    std::ranges::stable_sort(exits_, {}, &Position::time);
  }

  /// The thread that exited last, unless another process went on after it. Then it is the last one that was seen to
  /// run.
  [[nodiscard]] Position end_of_run() const {
    const Wake& any = profile_.wakes.front();
    Position last = exits_.empty() ? Position{any.tid, any.thread, Nanoseconds::min()} : exits_.back();
    const int exited = exits_.empty() ? -1 : profile_.threads[last.thread].pid;
    for (const Sample& sample : profile_.samples) {
      if (is_on_cpu(sample.activity) && sample.time > last.time && profile_.threads[sample.thread].pid != exited)
        last = {tid_of(profile_, sample.thread), sample.thread, sample.time};
    }
    return {last.tid, last.thread, profile_.elapsed};
  }

  /// Adds the pieces from `begin` to `end`.
  void walk(Nanoseconds begin, Position end, std::vector<PathPiece>& path) {
    begin_ = begin;
    reached_ = end.time;
    knows_every_wait_ = false;
    // A sound profile's path meets no wake twice, and leaves no thread twice for want of one. The rest is for turning
    // back.
    const std::size_t enough = profile_.wakes.size() + profile_.threads.size();
    for (std::size_t left = 4 * enough; reached_ > begin && left > 0; --left) {
      may_turn_back_ = left > enough;
      end = step_back(end);
    }
    add(begin, unknown_on(end.thread));
    path.insert(path.end(), pieces_.rbegin(), pieces_.rend());
    pieces_.clear();
    turns_.clear();
  }

 private:
  /// Makes the path reach back to `from`.
  void add(Nanoseconds from, PathPiece piece) {
    piece.from = std::max(from, begin_);
    piece.to = reached_;
    if (piece.from >= piece.to) return;
    reached_ = piece.from;
    pieces_.push_back(piece);
  }

  /// For a time in which the thread has no wake. The sampler may still have seen it wait.
  void add_running(Nanoseconds from, const Position& at) {
    const auto later = waits_.since(at.tid, std::max(from, begin_));
    auto past = std::ranges::find_if(later, [&](const Sample* wait) { return start_of(*wait) >= reached_; });
    while (past != later.begin()) {
      const Sample* const wait = *--past;
      // A sample's ends are rough, so that of the wait before this time may reach into it.
      const bool is_skipped_wake = !knows_every_wait_ && start_of(*wait) - from > from - wait->time;
      if (!wait->untraced && !is_skipped_wake) continue;
      add(wait->time, {.thread = at.thread});
      add(std::max(from, start_of(*wait)), piece_of(*wait));
    }
    add(from, {.thread = at.thread});
  }

  Position step_back(Position at) {
    const auto earlier = wakes_.before(at.tid, reached_);
    if (earlier.empty()) return leave_unborn(at);
    const Wake& wake = *earlier.back();
    at.thread = wake.thread;
    PathPiece wait{wake.thread, {}, {}, PathState::kWaiting, wake.activity, wake.stack};
    if (wake.ended > reached_) {
      // A handler of a signal has woken another thread in the middle of this one's wait.
      if (wake.release != Release::kOutside) wait.state = PathState::kUnknown;
      add(wake.began, wait);
      return at;
    }
    if (wake.release == Release::kExit) add(wake.ended, {.thread = wake.thread, .activity = Activity::kKernel});
    add_running(wake.ended, at);
    knows_every_wait_ = true;
    if (wake.release == Release::kCreator && wake.waker_tid == 0) return leave_first_process(at);

    const std::optional<Position> waker = waker_of(wake);
    if (const auto other = waker ? std::nullopt : turn_back(wake)) return *other;
    if (waker) turns_.push_back({&wake, pieces_.size()});
    if (wake.release == Release::kUnknown) wait.state = PathState::kUnknown;
    if (waker) wait = {wake.thread, {}, {}, PathState::kQueued, Activity::kRunQueue, wake.stack};
    add(waker ? wake.released : wake.began, wait);
    return wake.shortcut ? take_shortcut(*wake.shortcut, waker.value_or(at)) : waker.value_or(at);
  }

  /// A thread that sat idle and then held another up for a moment is on the longest chain, but only by that moment. The
  /// chain of the other is as long, and is what the run consists of. So before a long wait, the path looks for such a
  /// turn.
  std::optional<Position> turn_back(const Wake& idle) {
    constexpr int kLeastRatio = 100;
    constexpr std::size_t kTurnsToTry = 32;
    const Nanoseconds longest = (reached_ - std::max(idle.began, begin_)) / kLeastRatio;
    std::vector<int> met{idle.tid};
    for (std::size_t count = turns_.size(); may_turn_back_ && count > 0 && met.size() <= kTurnsToTry;) {
      const auto [wake, pieces] = turns_[--count];
      const bool is_last_of_thread = std::ranges::find(met, wake->tid) == met.end();
      met.push_back(wake->tid);
      if (!is_last_of_thread || wake->release != Release::kWaker || wake->ended - wake->began >= longest) continue;
      turns_.resize(count);
      pieces_.resize(pieces);
      reached_ = wake->ended;
      const PathState state = is_blocked(wake->activity) ? PathState::kWaiting : PathState::kQueued;
      add(wake->began, {wake->thread, {}, {}, state, wake->activity, wake->stack});
      knows_every_wait_ = false;
      return Position{wake->tid, wake->thread};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Position> waker_of(const Wake& wake) const {
    if (wake.release == Release::kWaker || wake.release == Release::kCreator)
      return Position{wake.waker_tid, wake.waker};
    // The runtime knew only the id of a child. It may have been watched from outside.
    return wake.release == Release::kUnknown ? position_of(wake.waker_tid) : std::nullopt;
  }

  [[nodiscard]] std::optional<Position> position_of(int tid) const {
    if (const auto earlier = wakes_.before(tid, reached_); !earlier.empty())
      return Position{tid, earlier.back()->thread};
    const auto entry = entries_.find(tid);
    return entry == entries_.end() ? std::nullopt : std::optional(Position{tid, entry->second});
  }

  Position take_shortcut(const Shortcut& shortcut, const Position& source) {
    add_running(shortcut.to, source);
    PathPiece piece = witnessed(shortcut, position_of(shortcut.witness_tid).value_or(source).thread);
    piece.witnessed_at = shortcut.witnessed_at;
    add(shortcut.from, piece);
    return position_of(shortcut.tid).value_or(Position{shortcut.tid, source.thread});
  }

  [[nodiscard]] PathPiece witnessed(const Shortcut& shortcut, ThreadId thread) const {
    constexpr std::size_t kWakesToTry = 16;
    const Nanoseconds moment = shortcut.witnessed_at;
    if (moment < begin_) return unknown_on(thread);
    if (is_on_cpu(shortcut.activity)) {
      const auto later = waits_.since(shortcut.witness_tid, moment);
      const bool waits = !later.empty() && later.front()->untraced && start_of(*later.front()) <= moment;
      return waits ? piece_of(*later.front()) : PathPiece{.thread = thread};
    }
    const bool is_queued = shortcut.activity == Activity::kRunQueue;
    const PathState waiting = shortcut.is_waker_unknown ? PathState::kUnknown : PathState::kWaiting;
    PathPiece piece{.thread = thread, .state = is_queued ? PathState::kQueued : waiting, .activity = shortcut.activity};
    // Its stack was not taken, so a recent wait of the same kind lends one.
    const auto earlier = wakes_.before(shortcut.witness_tid, moment);
    for (const Wake* wake : earlier.last(std::min(earlier.size(), kWakesToTry))) {
      if ((is_queued || wake->activity == piece.activity) && !profile_.stacks.stack(wake->stack).empty())
        piece.stack = wake->stack;
    }
    return piece;
  }

  /// In a merged profile, another run lies before it.
  Position leave_first_process(const Position& at) {
    const auto next = std::ranges::lower_bound(exits_, reached_, {}, &Position::time);
    const Position earlier = next == exits_.begin() ? Position{at.tid, at.thread, begin_} : *std::prev(next);
    add(earlier.time + Nanoseconds(next == exits_.begin() ? 0 : 1), {.thread = at.thread});
    return earlier;
  }

  /// For a thread whose start no wake tells of. A process was started by its parent, if that has only one thread.
  Position leave_unborn(const Position& at) {
    const auto usage = usage_.of(at.tid);
    add_running(usage.empty() ? reached_ : usage.front()->time - wall_time(*usage.front()), at);
    const Thread& thread = profile_.threads[at.thread];
    const int parent = thread.process && thread.tid == thread.pid ? profile_.processes[*thread.process].parent_pid : 0;
    if (const auto creator = position_of(parent); creator && !threaded_.contains(parent)) return *creator;
    add(begin_, unknown_on(at.thread));
    return at;
  }

  const Profile& profile_;
  ThreadIndex<Wake, &Wake::began> wakes_;
  ThreadIndex<Sample, &Sample::time> waits_;
  ThreadIndex<Usage, &Usage::time> usage_;
  std::unordered_map<int, ThreadId> entries_;
  std::unordered_set<int> threaded_;  ///< The processes that have had a second thread.
  std::vector<Position> exits_;

  Nanoseconds begin_{};
  Nanoseconds reached_{};
  bool may_turn_back_ = false;
  /// False at a path's end and after turning back. Anywhere else, a shortcut would tell of the wakes that were not
  /// stored.
  bool knows_every_wait_ = false;
  std::vector<Turn> turns_;
  std::vector<PathPiece> pieces_;  ///< Latest first.
};

}  // namespace

std::vector<PathPiece> critical_path(const Profile& profile) {
  std::vector<PathPiece> path;
  if (profile.wakes.empty()) return path;
  PathWalker walker(profile);
  walker.walk({}, walker.end_of_run(), path);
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
