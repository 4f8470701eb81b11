#pragma once

#include <optional>
#include <utility>

#include "libcausal/protocol/name_table.h"
#include "libcausal/speedup/tuning.h"

namespace causal::speedup {

/// Coz's latency counters make no call, so a request may begin or end between a thread's work and the pause for it.
/// Samples show how many more requests were in flight during a kind of segment than at its end, and the time in
/// flight is corrected by that. All zeros is its first state.
class FlightSkew {
 public:
  void note_sample(std::int64_t in_flight, bool in_target) { sample_ = {in_flight, in_target}; }
  void forget_sample() { sample_.reset(); }

  /// Returns the time in flight that the segment's two pauses will miss; negative if they add too much.
  Nanos end_segment(std::uint64_t kind, std::int64_t in_flight, Nanos rest_pause, Nanos target_pause) {
    Entry& entry = entries_[kind % kEntries];
    if (const std::optional<Sample> sample = std::exchange(sample_, std::nullopt)) {
      if (entry.kind != kind) entry = {kind};
      (sample->in_target ? entry.target : entry.rest).learn(static_cast<float>(sample->in_flight - in_flight));
    }
    return entry.kind != kind ? 0 : times(rest_pause, entry.rest.mean) + times(target_pause, entry.target.mean);
  }

 private:
  static constexpr std::size_t kEntries = 128;

  struct Sample {
    std::int64_t in_flight;
    bool in_target;
  };

  struct Excess {
    float mean;
    float samples;

    void learn(float excess) {
      samples = std::min(samples + 1, kShareMemory);
      mean += (excess - mean) / samples;
    }
  };

  struct Entry {
    std::uint64_t kind;
    Excess rest;
    Excess target;
  };

  std::optional<Sample> sample_;
  Entry entries_[kEntries];
};

}  // namespace causal::speedup
