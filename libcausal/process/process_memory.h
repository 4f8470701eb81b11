#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace causal::process {

/// Reads another process's memory without stopping it. Returns how many bytes from the start could be read.
std::size_t read_memory(int tid, std::uint64_t address, std::span<std::byte> bytes);

template <class Value>
bool read_object(int tid, std::uint64_t address, Value& value) {
  return read_memory(tid, address, std::as_writable_bytes(std::span(&value, 1))) == sizeof value;
}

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

  /// The usual limit of a stack.
  static constexpr std::size_t kMaxSize = 8 << 20;

 private:
  void grow(std::size_t size);

  int tid_ = 0;
  std::uint64_t base_;
  std::vector<std::byte> bytes_;
  std::size_t used_ = 0;
  bool is_whole_ = false;
};

}  // namespace causal::process
