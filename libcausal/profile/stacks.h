// Frames and call stacks, each stored once and named by its index.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

namespace causal::inline profile {

using FrameId = std::uint32_t;
using StackId = std::uint32_t;

struct Frame {
  std::string function;  ///< Demangled, or `libz.so.1+0x4970` when it has no name.
  std::string file;      ///< Empty without debug information.
  int line = 0;
  std::string module;  ///< The file name of the program or library.
  bool inlined = false;
  bool in_scope = false;  ///< The user's own code, which time is charged to.

  friend bool operator==(const Frame&, const Frame&) = default;
};

/// Outermost frame first.
using Stack = std::vector<FrameId>;

/// The module of the kernel's frames.
inline constexpr const char* kKernelModule = "[kernel]";

/// The outermost frame of a stack that was cut short.
inline constexpr const char* kTruncatedFrame = "[truncated]";

class StackTable {
 public:
  FrameId intern(const Frame& frame);
  StackId intern(const Stack& stack);

  [[nodiscard]] const Frame& frame(FrameId id) const { return frames_[id]; }
  [[nodiscard]] const Stack& stack(StackId id) const { return stacks_[id]; }
  [[nodiscard]] const std::vector<Frame>& frames() const { return frames_; }
  [[nodiscard]] const std::vector<Stack>& stacks() const { return stacks_; }

 private:
  struct Hash {
    std::size_t operator()(const Frame& frame) const;
    std::size_t operator()(const Stack& stack) const;
  };

  std::vector<Frame> frames_;
  std::vector<Stack> stacks_;
  std::unordered_map<Frame, FrameId, Hash> frame_ids_;
  std::unordered_map<Stack, StackId, Hash> stack_ids_;
};

}  // namespace causal::profile
