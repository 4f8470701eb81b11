#include "libcausal/languages/java/compressed_stream.h"

#include <algorithm>

namespace causal::languages {

std::uint32_t CompressedStream::number() {
  constexpr std::uint32_t kFirstThatGoesOn = 192;
  constexpr int kLongest = 5;
  std::uint32_t sum = 0;
  for (int index = 0; index < kLongest; ++index) {
    const std::uint32_t next = std::max<std::uint32_t>(byte(), least_);
    sum += (next - least_) << (6 * index);
    if (next < kFirstThatGoesOn) break;
  }
  return sum;
}

std::int32_t CompressedStream::signed_number() {
  const std::uint32_t folded = number();
  return static_cast<std::int32_t>((folded >> 1) ^ -(folded & 1));
}

std::vector<LineStart> read_line_table(CompressedStream stream) {
  constexpr std::uint8_t kLongSteps = 0xff;
  std::vector<LineStart> table;
  std::uint32_t index = 0;
  std::uint32_t line = 0;
  for (std::uint8_t steps = stream.byte(); steps != 0; steps = stream.byte()) {
    index += steps == kLongSteps ? stream.signed_number() : steps >> 3;
    line += steps == kLongSteps ? stream.signed_number() : steps & 7;
    table.push_back({index, static_cast<std::uint16_t>(line)});
  }
  std::ranges::stable_sort(table, {}, &LineStart::bytecode_index);
  return table;
}

}  // namespace causal::languages
