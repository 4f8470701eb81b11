#include "offcpu/path_samples.h"

#include <cmath>
#include <map>
#include <utility>

#include "offcpu/thread_index.h"

namespace causal::offcpu {
namespace {

/// A piece this long has samples of its own even on the scheduler's slowest ticks. A shorter one has them by luck, so
/// a thread's short pieces are shared out together.
constexpr std::chrono::milliseconds kSelfSufficient(20);
/// The scheduler lets a busy thread run for about this long, or longer.
constexpr std::chrono::milliseconds kShortestSlice(1);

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
      if (const Usage* usage = usage_at(wake.thread, wake.ended)) {
        woken_[usage].queued += wake.ended - (wake.activity == Activity::kRunQueue ? wake.began : wake.released);
        ++woken_[usage].count;
      }
    }
  }

  std::vector<Sample> samples_of(std::span<const PathPiece> pieces) {
    std::map<ThreadId, std::vector<PathPiece>> brief;
    for (const PathPiece& piece : pieces) {
      if (piece.activity != Activity::kUser) {
        add_wait(piece);
      } else if (piece.witnessed_at) {
        add_running(nearest_sample(piece.thread, *piece.witnessed_at), piece.from, piece.to);
      } else if (piece.to - piece.from >= kSelfSufficient) {
        add_long_run(piece);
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
    // Any switch that ends no time slice, and has no stored wake, had a wake that was left out.
    const Woken woken = woken_[usage];
    const auto forced = static_cast<double>(usage->involuntary_switches);
    const double slices = std::clamp(to_seconds(cpu_time(*usage)) / to_seconds(kShortestSlice), 0.0, forced);
    const double unstored = static_cast<double>(usage->voluntary_switches) + forced - slices - woken.count;
    const double preempted =
        to_seconds(usage->runqueue - woken.queued) * (unstored > 0 ? slices / (slices + unstored) : 1);
    return preempted > 0 ? preempted / (preempted + std::max(0.0, to_seconds(cpu_time(*usage)))) : 0;
  }

  Sample unseen_on(ThreadId thread) {
    return {.thread = thread, .stack = under({}, "[running, stack not seen]"), .weight = 1, .count = 0};
  }

  Sample nearest_sample(ThreadId thread, Nanoseconds time) {
    const auto earlier = on_cpu_.before(tid_of(profile_, thread), time);
    const auto later = on_cpu_.since(tid_of(profile_, thread), time);
    if (earlier.empty()) return later.empty() ? unseen_on(thread) : *later.front();
    return later.empty() || time - earlier.back()->time < later.front()->time - time ? *earlier.back() : *later.front();
  }

  StackId under(std::optional<StackId> stack, const char* name) {
    const auto [known, is_new] = marked_.try_emplace({stack, name});
    if (!is_new) return known->second;
    Stack frames = stack ? profile_.stacks.stack(*stack) : Stack();
    frames.push_back(profile_.stacks.intern(Frame{.function = name}));
    return known->second = profile_.stacks.intern(frames);
  }

  StackId stack_of_wait(const PathPiece& piece) {
    if (piece.state == PathState::kRunning) return under({}, kExitFrame);
    if (piece.state == PathState::kQueued) return under(piece.stack, kQueuedFrame);
    if (piece.state == PathState::kUnknown) return under(piece.stack, kUnknownWakerFrame);
    return piece.stack && !profile_.stacks.stack(*piece.stack).empty() ? *piece.stack : under({}, "[stack not seen]");
  }

  /// A call that sleeps may work too, as a large write does. Its samples on the CPU keep their time.
  void add_wait(const PathPiece& piece) {
    Nanoseconds from = piece.from;
    if (piece.state != PathState::kQueued && !piece.witnessed_at) {
      for (const Sample* seen : on_cpu_.between(tid_of(profile_, piece.thread), piece.from, piece.to)) {
        const Nanoseconds length(std::llround(std::min(seen->weight, static_cast<double>((piece.to - from).count()))));
        add(*seen, from, from + length);
        from += length;
      }
    }
    add({piece.thread, stack_of_wait(piece), piece.activity}, from, piece.to);
  }

  /// The sampler misses waits while it is held up itself, but the kernel's totals still show that there was one.
  void add_long_run(PathPiece piece) {
    Usage around;
    for (const Usage* usage : usage_.since(tid_of(profile_, piece.thread), piece.from)) {
      around += *usage;
      if (usage->time >= piece.to) break;
    }
    const Nanoseconds missed = std::min(piece.to - piece.from - cpu_time(around) - around.runqueue, around.blocked);
    if (missed >= kSelfSufficient) {
      const Nanoseconds until = std::min(piece.from + missed, piece.to);
      add({piece.thread, under({}, kUnknownWakerFrame), Activity::kOtherWait}, std::exchange(piece.from, until), until);
    }
    share_out({&piece, 1});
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
    const Sample unseen = unseen_on(pieces.front().thread);
    if (seen.empty()) {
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
        add_running(current, std::exchange(from, to), to);
      }
    }
  }

  void add_running(const Sample& seen, Nanoseconds from, Nanoseconds to) {
    const Nanoseconds queued(
        std::llround(preempted_share(seen.thread, from) * static_cast<double>((to - from).count())));
    if (queued.count() > 0)
      add({.thread = seen.thread,
           .stack = under(seen.stack, kQueuedFrame),
           .activity = Activity::kRunQueue,
           .count = 0},
          from, from + queued);
    add(seen, from + queued, to);
  }

  void add(const Sample& like, Nanoseconds from, Nanoseconds to) {
    if (from < to)
      samples_.push_back(
          {like.thread, like.stack, like.activity, to, static_cast<double>((to - from).count()), like.count});
  }

  struct Woken {
    Nanoseconds queued{};
    double count = 0;
  };

  Profile& profile_;
  ThreadIndex<Sample, &Sample::time> on_cpu_;
  ThreadIndex<Usage, &Usage::time> usage_;
  std::unordered_map<const Usage*, Woken> woken_;
  std::map<std::pair<std::optional<StackId>, std::string_view>, StackId> marked_;
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<Sample> path_samples(Profile& profile, std::span<const PathPiece> pieces) {
  return pieces.empty() ? std::vector<Sample>() : PathSampler(profile).samples_of(pieces);
}

}  // namespace causal::offcpu
