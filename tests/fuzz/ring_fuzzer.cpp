#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "libcausal/process/ring_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static causal::protocol::Ring ring;
  size = std::min(size, sizeof ring.words);
  std::copy_n(bytes, size, reinterpret_cast<std::uint8_t*>(ring.words));
  ring.head = size / sizeof ring.words[0];
  causal::process::RingReader reader(std::span(&ring, 1));
  std::size_t words = 0;
  for (const causal::process::Record& record : reader.drain(0, INT64_MAX)) {
    if (record.payload.size() > causal::protocol::kMaxFrames) std::abort();
    words += causal::protocol::kHeaderWords + record.payload.size();
  }
  if (words != ring.head && reader.damage() == 0) std::abort();
  return 0;
}
