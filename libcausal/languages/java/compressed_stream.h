// HotSpot's packed tables. See compressedStream.hpp and unsigned5.hpp.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "libcausal/symbols/byte_reader.h"

namespace causal::languages {

class CompressedStream {
 public:
  /// From Java 20, no byte of a number is zero.
  CompressedStream(std::string_view bytes, bool avoids_zero) : bytes_(bytes), least_(avoids_zero ? 1 : 0) {}

  std::uint8_t byte() { return bytes_.read<std::uint8_t>(); }
  std::uint32_t number();
  std::int32_t signed_number();

 private:
  symbols::ByteReader bytes_;
  std::uint32_t least_;
};

struct LineStart {
  std::uint32_t bytecode_index;
  int line;

  friend bool operator==(const LineStart&, const LineStart&) = default;
};

/// A method's table of lines, by ascending index.
std::vector<LineStart> read_line_table(CompressedStream stream);

}  // namespace causal::languages
