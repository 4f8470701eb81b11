#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include "libcausal/languages/python/objects/layout.h"

namespace causal::languages::python {

/// Returns how many of the four bytes it used.
inline std::size_t encode_utf8(std::uint32_t letter, char* bytes) {
  // Python keeps a byte of a path that is not UTF-8 as one of these surrogates.
  const bool is_raw_byte = letter >= 0xdc80 && letter <= 0xdcff;
  const std::size_t size = letter < 0x80 || is_raw_byte ? 1 : letter < 0x800 ? 2 : letter < 0x10000 ? 3 : 4;
  for (std::size_t index = size - 1; index > 0; --index, letter >>= 6)
    bytes[index] = static_cast<char>(0x80 | (letter & 0x3f));
  bytes[0] = static_cast<char>(size == 1 ? letter : (0xf00 >> size) | letter);
  return size;
}

/// A `str` as UTF-8, in `room` and cut to fit it. Empty if it cannot be read.
std::string_view read_text(Memory auto& memory, const Layout& layout, std::uint64_t object, std::span<char> room) {
  struct {
    std::uint64_t references, type, length, hash;
    std::uint32_t interned : 2, width : 3, is_compact : 1, is_ascii : 1;
  } head;
  if (!memory.read(object, &head, sizeof head) || !head.is_compact || head.width == 0 || head.width > 4) return {};
  const std::size_t length = std::min<std::size_t>(head.length, room.size());
  if (head.is_ascii) return {room.data(), memory.read(object + layout.ascii_text, room.data(), length) ? length : 0};
  std::size_t size = 0;
  for (std::size_t index = 0; index < length && size + 4 <= room.size(); ++index) {
    std::uint32_t letter = 0;
    if (!memory.read(object + layout.wide_text + index * head.width, &letter, head.width)) return {};
    size += encode_utf8(letter, &room[size]);
  }
  return {room.data(), size};
}

bool has_text(Memory auto& memory, const Layout& layout, std::uint64_t object, std::string_view text) {
  char room[64];
  return value_at(memory, object + offset::kLength) == text.size() && read_text(memory, layout, object, room) == text;
}

}  // namespace causal::languages::python
