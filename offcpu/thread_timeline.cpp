#include "offcpu/thread_timeline.h"

#include <algorithm>
#include <utility>

namespace causal::offcpu {
namespace {

Nanoseconds scaled(Nanoseconds time, double factor) {
  return Nanoseconds(static_cast<std::int64_t>(static_cast<double>(time.count()) * factor));
}

double ratio(Nanoseconds part, Nanoseconds whole) {
  return whole > Nanoseconds{} ? to_seconds(part) / to_seconds(whole) : 0;
}

/// Picks evenly, so that little time makes few samples.
void add_runqueue_samples(const std::vector<Sample>& candidates, Nanoseconds total, std::vector<Sample>& samples) {
  constexpr std::chrono::milliseconds kTimePerSample(4);
  if (candidates.empty() || total <= Nanoseconds{}) return;
  const auto picks = std::clamp<std::int64_t>(total / kTimePerSample, 1, std::ssize(candidates));
  for (std::int64_t pick = 0; pick < picks; ++pick) {
    Sample sample = candidates[(2 * pick + 1) * std::ssize(candidates) / (2 * picks)];
    sample.activity = Activity::kRunQueue;
    sample.weight = static_cast<double>(total.count()) / static_cast<double>(picks);
    samples.push_back(sample);
  }
}

}  // namespace

void ThreadTimeline::end_block(Nanoseconds gap) {
  if (Block* block = open_block()) {
    block->open = false;
    block->margin += gap / 2;
    block->end = block->last + gap / 2;
  }
}

void ThreadTimeline::saw_running(Nanoseconds gap) { end_block(gap); }

void ThreadTimeline::saw_blocked(Nanoseconds time, Nanoseconds gap, const Wait& wait) {
  end_block(gap);
  blocks_.push_back(
      {.wait = wait, .first = time, .last = time, .margin = gap / 2, .glimpses = 1, .unsent_from = time, .end = time});
}

void ThreadTimeline::saw_unchanged(Nanoseconds time, int holder) {
  Block* block = open_block();
  if (block == nullptr) return;
  const Nanoseconds gap = time - block->last;
  if (holder != block->wait.holder) {
    Wait wait = block->wait;
    wait.holder = holder;
    block->certain += gap / 2;
    saw_blocked(time, {}, wait);
    blocks_.back().certain = gap / 2;
    return;
  }
  block->certain += gap;
  block->last = block->end = time;
  ++block->glimpses;
}

void ThreadTimeline::saw_on_cpu(const CpuPoint& point) {
  points_.insert(std::ranges::upper_bound(points_, point.time, {}, &CpuPoint::time), point);
}

void ThreadTimeline::was_woken(Nanoseconds time, int waker) {
  // One wrapped call may block several times, so the answer holds for all that await one.
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    if (block->first > time) continue;
    if (!block->wait.waker_expected || block->answered) return;
    block->answered = true;
    block->waker = waker;
  }
}

std::deque<Block>::iterator ThreadTimeline::first_unsettled() {
  return std::ranges::partition_point(blocks_, [&](const Block& block) { return block.end < settled_to_; });
}

std::vector<Sample> ThreadTimeline::settle(const Usage& usage) {
  if (wall_time(usage) > Nanoseconds{}) cpu_share_ = ratio(cpu_time(usage), wall_time(usage));
  weigh_blocks(usage);
  std::vector<Sample> samples = spread_runqueue(usage);
  settled_to_ = usage.time;
  return samples;
}

void ThreadTimeline::weigh_blocks(const Usage& usage) {
  unplaced_blocked_ += usage.blocked;
  Nanoseconds certain{};
  Nanoseconds margin{};
  for (const Block& block : blocks_) {
    certain += block.certain;
    margin += block.margin;
  }
  const double certain_scale = std::min(1.0, ratio(unplaced_blocked_, certain));
  const double margin_scale = std::max(0.0, ratio(unplaced_blocked_ - certain, margin));
  for (Block& block : blocks_) {
    const Nanoseconds weight = scaled(block.certain, certain_scale) + scaled(block.margin, margin_scale);
    block.certain = block.margin = {};
    block.weight += weight;
    unplaced_blocked_ -= weight;
  }
}

/// A thread joins the queue when it is preempted, wherever it ran, or when it is woken, wherever it waited.
std::vector<Sample> ThreadTimeline::spread_runqueue(const Usage& usage) {
  unplaced_runqueue_ += usage.runqueue;
  std::vector<Sample> preempted;
  std::vector<Sample> woken;
  const auto is_old = [&](const CpuPoint& point) { return point.time <= settled_to_; };
  for (auto point = std::ranges::partition_point(points_, is_old); point != points_.end(); ++point) {
    preempted.push_back({.stack = point->stack, .time = point->time});
  }
  for (auto block = first_unsettled(); block != blocks_.end(); ++block) {
    if (!block->open) woken.push_back({.stack = block->wait.stack, .time = block->end});
  }
  std::vector<Sample> samples;
  if (preempted.empty() && woken.empty()) return samples;

  const auto switches = static_cast<double>(usage.voluntary_switches + usage.involuntary_switches);
  double woken_share = static_cast<double>(usage.voluntary_switches) / std::max(switches, 1.0);
  if (preempted.empty() || woken.empty()) woken_share = woken.empty() ? 0 : 1;
  const Nanoseconds after_waking = scaled(unplaced_runqueue_, woken_share);
  add_runqueue_samples(woken, after_waking, samples);
  add_runqueue_samples(preempted, unplaced_runqueue_ - after_waking, samples);
  unplaced_runqueue_ = {};
  return samples;
}

void ThreadTimeline::close(Nanoseconds time, StackId unseen) {
  if (Block* block = open_block()) block->open = false;
  if (unplaced_blocked_ < std::chrono::microseconds(1)) return;
  if (blocks_.empty()) {
    blocks_.push_back({.wait = {.stack = unseen}, .first = time, .last = time, .open = false, .end = time});
  }
  blocks_.back().weight += std::exchange(unplaced_blocked_, {});
}

void ThreadTimeline::forget_before(Nanoseconds time) {
  while (points_.size() > 1 && points_.front().time < time) points_.pop_front();
  while (blocks_.size() > 1 && blocks_.front().end < time && blocks_.front().weight == Nanoseconds{}) {
    blocks_.pop_front();
  }
}

std::optional<Cause> ThreadTimeline::doing_at(Nanoseconds time) const {
  const auto later = std::ranges::upper_bound(blocks_, time, {}, &Block::first);
  if (later != blocks_.begin()) {
    const Block& block = *std::prev(later);
    if (block.open || time <= block.end) return Cause{.stack = block.wait.stack, .activity = block.wait.kind};
  }
  if (points_.empty()) return std::nullopt;
  auto point = std::ranges::lower_bound(points_, time, {}, &CpuPoint::time);
  if (point == points_.end() || (point != points_.begin() && time - std::prev(point)->time < point->time - time)) {
    --point;
  }
  return Cause{.stack = point->stack, .activity = point->activity};
}

}  // namespace causal::offcpu
