#include "offcpu/path_samples.h"

#include <cmath>
#include <map>

#include "offcpu/thread_index.h"
#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

/// A piece this long has samples of its own even on the scheduler's slowest ticks. A shorter one has them by luck, so
/// a thread's short pieces are shared out together.
constexpr std::chrono::milliseconds kSelfSufficient(20);

double nanoseconds_in(const PathPiece& piece) { return static_cast<double>((piece.to - piece.from).count()); }

class PathSampler {
 public:
  explicit PathSampler(Profile& profile)
      : profile_(profile),
        on_cpu_(profile.samples,
                [&](const Sample& sample) {
                  return is_on_cpu(sample.activity) && sample.weight > 0 ? tid_of(profile, sample.thread) : 0;
                }),
        usage_(profile.usage, [&](const Usage& usage) { return tid_of(profile, usage.thread); }) {
    for (const Wake& wake : profile.wakes) {
      if (const Usage* usage = usage_at(wake.thread, wake.ended)) after_wakes_[usage] += wake.ended - wake.released;
    }
  }

  std::vector<Sample> samples_of(std::span<const PathPiece> pieces) {
    std::map<ThreadId, std::vector<PathPiece>> brief;
    for (const PathPiece& piece : pieces) {
      if (piece.state != PathState::kRunning) {
        add_wait(piece);
      } else if (piece.to - piece.from >= kSelfSufficient) {
        share_out({&piece, 1});
      } else {
        brief[piece.thread].push_back(piece);
      }
    }
    for (const auto& [thread, own] : brief) share_out(own);
    std::ranges::stable_sort(samples_, {}, &Sample::time);
    return std::move(samples_);
  }

 private:
  const Usage* usage_at(ThreadId thread, Nanoseconds time) const {
    const auto later = usage_.since(tid_of(profile_, thread), time);
    return later.empty() ? nullptr : later.front();
  }

  /// Of the time between waits. The kernel's run-queue time includes that after wakes, which has its own pieces.
  double preempted_share(ThreadId thread, Nanoseconds time) {
    const Usage* const usage = usage_at(thread, time);
    if (usage == nullptr) return 0;
    const double preempted = to_seconds(usage->runqueue - after_wakes_[usage]);
    return preempted > 0 ? preempted / (preempted + std::max(0.0, to_seconds(cpu_time(*usage)))) : 0;
  }

  StackId under(std::optional<StackId> stack, const char* name) {
    const auto [known, is_new] = marked_.try_emplace({stack, name});
    if (!is_new) return known->second;
    Stack frames = stack ? profile_.stacks.stack(*stack) : Stack();
    frames.push_back(profile_.stacks.intern(Frame{.function = name}));
    return known->second = profile_.stacks.intern(frames);
  }

  void add_wait(const PathPiece& piece) {
    const StackId stack =
        piece.state == PathState::kWaiting && piece.stack
            ? *piece.stack
            : under(piece.stack, piece.state == PathState::kQueued ? kQueuedFrame : kUnknownWakerFrame);
    samples_.push_back({piece.thread, stack, piece.activity, piece.to, nanoseconds_in(piece)});
  }

  /// Lays the samples that fell in the pieces end to end over them.
  void share_out(std::span<const PathPiece> pieces) {
    std::vector<const Sample*> seen;
    double length = 0;
    double weight = 0;
    for (const PathPiece& piece : pieces) {
      length += nanoseconds_in(piece);
      for (const Sample* sample : on_cpu_.between(tid_of(profile_, piece.thread), piece.from, piece.to)) {
        seen.push_back(sample);
        weight += sample->weight;
      }
    }
    Sample unseen{.thread = pieces.front().thread, .weight = 1, .count = 0};
    if (seen.empty()) {
      unseen.stack = placeholder_stack(profile_.stacks, "[running, stack not seen]");
      seen.push_back(&unseen);
      weight = unseen.weight;
    }

    auto next = seen.begin();
    Sample current;
    double left = 0;
    for (const PathPiece& piece : pieces) {
      for (Nanoseconds from = piece.from; from < piece.to; current.count = 0) {
        if (left < 1 && next != seen.end()) {
          current = **next++;
          left = current.weight / weight * length;
        }
        const Nanoseconds to =
            next == seen.end()
                ? piece.to
                : std::min(piece.to, from + Nanoseconds(std::llround(std::min(left, nanoseconds_in(piece)))));
        left -= static_cast<double>((to - from).count());
        add_running(current, std::exchange(from, to), to, piece.is_sampled);
      }
    }
  }

  void add_running(const Sample& seen, Nanoseconds from, Nanoseconds to, bool is_sampled) {
    if (to <= from) return;
    const double share = is_sampled ? 0 : preempted_share(seen.thread, from);
    const Nanoseconds queued(std::llround(share * static_cast<double>((to - from).count())));
    if (queued.count() > 0) {
      samples_.push_back({seen.thread, under(seen.stack, kQueuedFrame), Activity::kRunQueue, from + queued,
                          static_cast<double>(queued.count()), 0});
    }
    samples_.push_back(
        {seen.thread, seen.stack, seen.activity, to, static_cast<double>((to - from - queued).count()), seen.count});
  }

  Profile& profile_;
  ThreadIndex<Sample, &Sample::time> on_cpu_;
  ThreadIndex<Usage, &Usage::time> usage_;
  std::unordered_map<const Usage*, Nanoseconds> after_wakes_;
  std::map<std::pair<std::optional<StackId>, std::string_view>, StackId> marked_;
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<Sample> path_samples(Profile& profile, std::span<const PathPiece> pieces) {
  return pieces.empty() ? std::vector<Sample>() : PathSampler(profile).samples_of(pieces);
}

}  // namespace causal::offcpu
