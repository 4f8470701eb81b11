#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "libcausal/base/code_address.h"

namespace causal::speedup {

using Stack = std::span<const CodeAddress>;

/// A thread's last stacks, each with a `Note`. All zeros is its first state.
template <class Note>
class RecentSamples {
 public:
  static constexpr std::uint32_t kSamples = 128;
  static constexpr std::uint32_t kFrames = 2048;

  void add(const Note& note, Stack stack) {
    if (stack.size() > kFrames) return;
    if (const std::uint64_t room = kFrames - written_ % kFrames; stack.size() > room) written_ += room;
    samples_[count_++ % kSamples] = {note, written_, stack.size()};
    for (const CodeAddress address : stack) frames_[written_++ % kFrames] = address;
  }

  /// Calls `visit(note, stack)` for those of the `last` that are still whole, oldest first.
  template <class Visit>
  void replay(std::uint64_t last, Visit visit) {
    for (std::uint64_t index = count_ - std::min<std::uint64_t>({count_, kSamples, last}); index < count_; ++index) {
      Sample& sample = samples_[index % kSamples];
      if (written_ - sample.first <= kFrames) visit(sample.note, Stack(frames_ + sample.first % kFrames, sample.depth));
    }
  }

 private:
  struct Sample {
    Note note;
    std::uint64_t first;
    std::size_t depth;
  };

  std::uint64_t count_;
  std::uint64_t written_;
  Sample samples_[kSamples];
  CodeAddress frames_[kFrames];
};

}  // namespace causal::speedup
