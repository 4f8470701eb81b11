#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace causal::process {

/// Reads another process's memory without stopping it. Returns how many bytes from the start could be read.
std::size_t read_memory(int tid, std::uint64_t address, std::span<std::byte> bytes);

template <class Value>
bool read_object(int tid, std::uint64_t address, Value& value) {
  return read_memory(tid, address, std::as_writable_bytes(std::span(&value, 1))) == sizeof value;
}

/// The return addresses that frame pointers led to, beyond a copy of a stack, at the time of that copy. They go on
/// into another stack, if the thread has switched from one.
struct FrameChain {
  /// The kernel's usual limit, kernel.perf_event_max_stack.
  static constexpr std::size_t kLongest = 127;

  std::uint64_t start = 0;  ///< The first frame pointer that lay outside the copy.
  std::vector<std::uint64_t> returns;
};

/// A copy of a thread's stack from its stack pointer up: the reader for unwinding.
class StackMemory {
 public:
  /// Of a thread that has run on since, so that there is no more to be had.
  StackMemory(std::uint64_t sp, std::vector<std::byte> bytes) : base_(sp), bytes_(std::move(bytes)) {}
  /// Copies `size` bytes now, and more when asked for it.
  StackMemory(int tid, std::uint64_t sp, std::size_t size);

  bool operator()(std::uint64_t address, std::uint64_t& word);

  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  /// How far up the stack reads have gone, or tried to.
  [[nodiscard]] std::size_t used() const { return used_; }

  /// Whether the thread stands still, so that all of its memory is as it was.
  [[nodiscard]] bool is_live() const { return tid_ != 0; }
  [[nodiscard]] bool holds(std::uint64_t address, std::size_t length) const {
    return length <= bytes_.size() && address - base_ <= bytes_.size() - length;
  }

  /// Follows frame pointers from `fp` to the first that is outside the copy. Returns that, and how many it passed.
  [[nodiscard]] std::pair<std::uint64_t, std::size_t> leave_by_frame_pointers(std::uint64_t fp) const;
  void set_chain(FrameChain chain) { chain_ = std::move(chain); }
  /// Empty unless the chain starts at `fp`.
  std::span<const std::uint64_t> returns_from(std::uint64_t fp);
  [[nodiscard]] bool was_chain_wanted() const { return was_chain_wanted_; }

  /// The usual limit of a stack.
  static constexpr std::size_t kMaxSize = 8 << 20;

 private:
  void grow(std::size_t size);

  int tid_ = 0;
  std::uint64_t base_;
  std::vector<std::byte> bytes_;
  std::size_t used_ = 0;
  bool is_whole_ = false;
  FrameChain chain_;
  bool was_chain_wanted_ = false;
};

}  // namespace causal::process
