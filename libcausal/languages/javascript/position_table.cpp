#include "libcausal/languages/javascript/position_table.h"

#include "libcausal/symbols/byte_reader.h"

namespace causal::languages {

std::vector<PositionStart> read_position_table(std::string_view bytes) {
  std::vector<PositionStart> table;
  std::uint64_t offset = -1;
  std::uint64_t position = 0;
  for (symbols::ByteReader reader(bytes); !reader.done();) {
    // The lowest bit of each step is its sign, which for the offset tells only statements from expressions.
    offset += reader.uleb128() >> 1;
    const std::uint64_t step = reader.uleb128();
    position += (step >> 1) ^ -(step & 1);
    table.push_back({static_cast<std::int64_t>(offset), {position}});
  }
  return table;
}

}  // namespace causal::languages
