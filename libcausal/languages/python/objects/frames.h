// Walks a thread's frames. It may have been stopped halfway through a call or a return, so nothing is taken on trust.
#pragma once

#include <pthread.h>

#include <span>

#include "libcausal/languages/python/objects/layout.h"
#include "libcausal/protocol/records.h"
#include "libcausal/protocol/script_frames.h"

namespace causal::languages::python {

/// From 3.14 on, the lowest bit of a reference in a frame says whether it is counted.
constexpr std::uint64_t untagged(std::uint64_t reference) { return reference & ~1ULL; }

struct LiveFrame {
  std::uint64_t address = 0;
  std::uint64_t code = 0;         ///< 0 for a frame that only marks where C called the interpreter.
  std::uint64_t instruction = 0;  ///< Its address.
  std::uint64_t anchor = 0;       ///< Only in the outermost frame of each such call.
};

/// Calls `visit(frame)`, innermost first, while that returns true.
template <class Visit>
void walk_frames(Memory auto& memory, const Layout& layout, std::uint64_t thread, Visit visit) {
  constexpr std::uint64_t kCallFrame = 8;
  constexpr std::uint64_t kCallPrevious = 16;
  constexpr std::uint8_t kFirstShimOwner = 3;
  // Garbage may lead in a circle.
  constexpr int kMostSteps = 1 << 16;
  std::uint64_t call = value_at(memory, thread + layout.thread_frame);
  std::uint64_t next = layout.minor >= 13 ? call : value_at(memory, call + (layout.minor == 11 ? kCallFrame : 0));
  for (int step = 0; next != 0 && next % sizeof next == 0 && step < kMostSteps; ++step) {
    LiveFrame frame{.address = next};
    std::uint64_t marks = 0;
    if (!memory.frame_word(frame.address + layout.frame_code, frame.code) ||
        !memory.frame_word(frame.address + layout.frame_previous, next) ||
        !memory.frame_word(frame.address + offset::kFrameInstruction, frame.instruction) ||
        !memory.frame_word(frame.address + layout.frame_entry_mark / 8 * 8, marks)) {
      return;
    }
    const auto mark = static_cast<std::uint8_t>(marks >> (layout.frame_entry_mark % 8 * 8));
    frame.code = untagged(frame.code);
    if (layout.minor == 11 && mark != 0) {
      frame.anchor = call;
      if (!memory.frame_word(call + kCallPrevious, call)) return;
    } else if (layout.minor > 11 && mark >= kFirstShimOwner) {
      frame = {.address = frame.address, .anchor = frame.address};
    }
    if (!visit(frame)) return;
  }
}

/// Returns how many of `frames` it filled. Their code is not checked yet.
std::size_t read_frames(Memory auto& memory, const Layout& layout, std::uint64_t thread,
                        std::span<protocol::ScriptFrame> frames) {
  std::size_t count = 0;
  std::size_t anchored = 0;
  walk_frames(memory, layout, thread, [&](const LiveFrame& frame) {
    if (frame.code != 0 && count < frames.size()) {
      // A frame that has yet to start points just before its first instruction.
      const auto bytes = static_cast<std::int64_t>(frame.instruction - frame.code - layout.code_instructions);
      frames[count++] = {frame.code, static_cast<std::uint64_t>(bytes == -2 ? 0 : bytes) / 2, ~0ULL};
    }
    while (frame.anchor != 0 && anchored < count) frames[anchored++].anchor = frame.anchor;
    return anchored < frames.size();
  });
  return count;
}

/// For a `Memory` in which each read is dear. Frames lie side by side, in the interpreter's stack and the native one.
class FrameWindows {
 public:
  /// `copy` is as `Memory::read`.
  template <class Copy>
  bool word_at(std::uint64_t address, std::uint64_t& word, Copy copy) {
    const std::uint64_t begin = address / kBytes * kBytes;
    if (begin == 0) return false;
    if (windows_[latest_].begin != begin) latest_ = 1 - latest_;
    Window& window = windows_[latest_];
    if (window.begin != begin) window.begin = copy(begin, window.words, kBytes) ? begin : 0;
    if (window.begin == 0) return false;
    word = window.words[address % kBytes / sizeof word];
    return true;
  }

 private:
  static constexpr std::uint64_t kBytes = 2048;
  struct Window {
    std::uint64_t begin = 0;
    std::uint64_t words[kBytes / sizeof(std::uint64_t)];
  };

  Window windows_[2];
  int latest_ = 0;
};

/// The GIL that a thread runs under.
std::uint64_t gil_of(Memory auto& memory, const Build& build, std::uint64_t thread) {
  if (build.layout.minor == 11) return build.exports.runtime + build.layout.interpreter_gil;
  return value_at(memory, value_at(memory, thread + offset::kThreadInterpreter) + build.layout.interpreter_gil);
}

/// The GIL is a flag. Threads wait for it at two conditions, each followed by its mutex.
constexpr bool is_part_of_gil(std::uint64_t gil, std::uint64_t address) {
  constexpr std::uint64_t kBytes = 2 * (sizeof(pthread_cond_t) + sizeof(pthread_mutex_t));
  return gil != 0 && address - (gil + offset::kGilCondition) < kBytes;
}

}  // namespace causal::languages::python
