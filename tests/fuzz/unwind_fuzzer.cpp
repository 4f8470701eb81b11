// The input serves as a module, with its .eh_frame_hdr first, and as the stack.
#include <cstring>

#include "libcausal/unwind/unwind.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace causal::unwind;
  constexpr std::uint64_t kAddress = 4096;
  const auto* bytes = reinterpret_cast<const std::byte*>(data);
  const auto read = [&](std::uint64_t address, std::uint64_t& word) {
    if (size < sizeof word || address - kAddress > size - sizeof word) return false;
    std::memcpy(&word, data + (address - kAddress), sizeof word);
    return true;
  };
  for (std::uint64_t pc = kAddress; pc < kAddress + 256; pc += 37) {
    Registers registers{.pc = pc, .sp = kAddress, .fp = kAddress + 32, .fp_known = true};
    step(find_rule({bytes, bytes + size, bytes, kAddress}, pc), registers, read);
  }
  return 0;
}
