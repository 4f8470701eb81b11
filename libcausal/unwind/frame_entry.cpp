#include "libcausal/unwind/frame_entry.h"

namespace causal::unwind {
namespace {

/// The address of the last entry that begins at or before `pc`, or 0.
std::uint64_t search_header(const Tables& tables, std::uint64_t pc) {
  // Pairs of signed 32-bit distances from the header: the only kind of table that linkers write.
  constexpr std::uint8_t kTableEncoding = 0x3b;
  constexpr std::uint64_t kRowSize = 8;

  const std::uint64_t origin = tables.address_of_begin + static_cast<std::uint64_t>(tables.eh_frame_hdr - tables.begin);
  Cursor header(tables, origin);
  const std::uint8_t version = header.byte();
  const std::uint8_t section_encoding = header.byte();
  const std::uint8_t count_encoding = header.byte();
  if (version != 1 || header.byte() != kTableEncoding) return 0;
  header.pointer(section_encoding);
  std::uint64_t high = static_cast<std::uint32_t>(header.pointer(count_encoding));

  std::uint64_t found = 0;
  for (std::uint64_t low = 0; low < high;) {
    const std::uint64_t middle = low + (high - low) / 2;
    Cursor row = header;
    row.take(middle * kRowSize);
    if (origin + row.fixed<std::int32_t>() <= pc) {
      found = origin + row.fixed<std::int32_t>();
      low = middle + 1;
    } else {
      high = middle;
    }
    if (!row.ok()) return 0;
  }
  return found;
}

constexpr std::uint32_t kLongLength = 0xffffffff;

Cursor record_at(const Tables& tables, std::uint64_t address) {
  Cursor records(tables, address);
  return take_record(records);
}

/// The first field of a record of .debug_frame, which is as wide as its length. All ones mark a CIE.
std::int64_t take_debug_id(const Tables& tables, std::uint64_t address, Cursor& record) {
  record = record_at(tables, address);
  const bool is_long = Cursor(tables, address).fixed<std::uint32_t>() == kLongLength;
  return is_long ? record.fixed<std::int64_t>() : record.fixed<std::int32_t>();
}

/// Each letter announces a field of `data`.
bool read_augmentation(Cursor letters, Cursor data, FrameEntry& entry) {
  while (const std::uint8_t letter = letters.byte()) {
    if (letter == 'R') entry.pointer_encoding = data.byte();
    if (letter == 'P') data.pointer(data.byte() & Cursor::kFormatMask);
    if (letter == 'L') data.byte();
    if (letter == 'S') entry.is_signal_frame = true;
  }
  return data.ok();
}

/// From after its id.
bool read_common_entry(Cursor cursor, FrameEntry& entry) {
  const std::uint8_t version = cursor.byte();
  if (version != 1 && version != 3 && version != 4) return false;
  Cursor letters = cursor;
  while (cursor.byte() != 0) {
  }
  // The sizes of an address and of a segment selector.
  if (version == 4 && (cursor.byte() != sizeof entry.begin || cursor.byte() != 0)) return false;
  entry.code_alignment = cursor.uleb();
  entry.data_alignment = cursor.sleb();
  entry.return_address_register = version == 1 ? cursor.byte() : cursor.uleb();
  if (const std::uint8_t first = letters.byte(); first != 0) {
    entry.has_augmentation_data = true;
    if (first != 'z' || !read_augmentation(letters, cursor.take(cursor.uleb()), entry)) return false;
  }
  entry.common_instructions = cursor;
  return cursor.ok();
}

bool read_own_part(Cursor cursor, FrameEntry& entry) {
  entry.begin = cursor.pointer(entry.pointer_encoding);
  entry.end = entry.begin + cursor.pointer(entry.pointer_encoding & Cursor::kFormatMask);
  if (entry.has_augmentation_data) cursor.take(cursor.uleb());
  entry.instructions = cursor;
  return cursor.ok();
}

}  // namespace

Cursor take_record(Cursor& records) {
  const auto length = records.fixed<std::uint32_t>();
  return records.take(length == kLongLength ? records.fixed<std::uint64_t>() : length);
}

bool read_frame_entry(const Tables& tables, std::uint64_t address, FrameEntry& entry) {
  Cursor cursor = record_at(tables, address);
  const std::uint64_t origin = cursor.address();
  const auto distance_to_common = cursor.fixed<std::uint32_t>();
  Cursor common = record_at(tables, origin - distance_to_common);
  return distance_to_common != 0 && common.fixed<std::uint32_t>() == 0 && read_common_entry(common, entry) &&
         read_own_part(cursor, entry);
}

bool read_debug_frame_entry(const Tables& tables, std::uint64_t address, FrameEntry& entry) {
  Cursor cursor;
  Cursor common;
  const std::int64_t common_address = take_debug_id(tables, address, cursor);
  return common_address >= 0 && take_debug_id(tables, common_address, common) == -1 &&
         read_common_entry(common, entry) && read_own_part(cursor, entry);
}

bool find_frame_entry(const Tables& tables, std::uint64_t pc, FrameEntry& entry) {
  const std::uint64_t address = tables.eh_frame_hdr == nullptr ? 0 : search_header(tables, pc);
  return address != 0 && read_frame_entry(tables, address, entry) && entry.begin <= pc && pc < entry.end;
}

}  // namespace causal::unwind
