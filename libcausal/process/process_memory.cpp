#include "libcausal/process/process_memory.h"

#include <sys/uio.h>

#include <algorithm>
#include <cstring>

namespace causal::process {

std::size_t read_memory(int tid, std::uint64_t address, std::span<std::byte> bytes) {
  const iovec local{bytes.data(), bytes.size()};
  const iovec remote{reinterpret_cast<void*>(address), bytes.size()};
  return std::max<ssize_t>(process_vm_readv(tid, &local, 1, &remote, 1, 0), 0);
}

StackMemory::StackMemory(int tid, std::uint64_t sp, std::size_t size) : tid_(tid), base_(sp) { grow(size); }

bool StackMemory::operator()(std::uint64_t address, std::uint64_t& word) {
  const std::uint64_t offset = address - base_;
  if (offset < kMaxSize) {
    const std::size_t needed = offset + sizeof word;
    used_ = std::max(used_, needed);
    if (needed > bytes_.size() && tid_ != 0 && !is_whole_) grow(std::max(needed, 2 * bytes_.size()));
    if (needed <= bytes_.size()) {
      std::memcpy(&word, &bytes_[offset], sizeof word);
      return true;
    }
  }
  // A signal handler or a fiber may have a stack elsewhere.
  return tid_ != 0 && read_object(tid_, address, word);
}

std::pair<std::uint64_t, std::size_t> StackMemory::leave_by_frame_pointers(std::uint64_t fp) const {
  std::size_t passed = 0;
  for (; passed < FrameChain::kLongest && holds(fp, 2 * sizeof fp); ++passed)
    std::memcpy(&fp, &bytes_[fp - base_], sizeof fp);
  return {fp, passed};
}

std::span<const std::uint64_t> StackMemory::returns_from(std::uint64_t fp) {
  was_chain_wanted_ = true;
  return fp == chain_.start ? std::span(chain_.returns) : std::span<std::uint64_t>();
}

void StackMemory::grow(std::size_t size) {
  const std::size_t old_size = bytes_.size();
  bytes_.resize(size);
  bytes_.resize(old_size + read_memory(tid_, base_ + old_size, std::span(bytes_).subspan(old_size)));
  is_whole_ = bytes_.size() < size;
}

}  // namespace causal::process
