#include "libcausal/languages/jit/remote_memory.h"

#include <cstring>

#include "libcausal/process/process_memory.h"

namespace causal::languages {

bool RemoteMemory::operator()(std::uint64_t address, std::uint64_t& word) {
  // About as much as can be copied for the price of the call.
  constexpr std::uint64_t kBlockSize = 1024;
  const auto [block, is_new] = blocks_.try_emplace(address / kBlockSize);
  if (is_new) block->second = bytes(address / kBlockSize * kBlockSize, kBlockSize);
  if (address % kBlockSize + sizeof word > block->second.size()) return false;
  std::memcpy(&word, &block->second[address % kBlockSize], sizeof word);
  return true;
}

std::string RemoteMemory::bytes(std::uint64_t address, std::uint64_t size) const {
  constexpr std::uint64_t kLargestPiece = 128 << 20;
  std::string text(size <= kLargestPiece ? size : 0, '\0');
  if (process::read_memory(pid_, address, std::as_writable_bytes(std::span(text))) != text.size()) text.clear();
  return text;
}

}  // namespace causal::languages
