#pragma once

#include <cstdint>

#include "libcausal/unwind/cursor.h"

namespace causal::unwind {

/// A function's entry in .eh_frame (its FDE), with what it shares with others (its CIE).
struct FrameEntry {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uint64_t return_address_register = 0;
  std::uint8_t pointer_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
  Cursor common_instructions;
  Cursor instructions;
};

/// False for a record that is damaged, or is a CIE.
bool read_frame_entry(const Tables& tables, std::uint64_t address, FrameEntry& entry);

/// The same for .debug_frame, which must be all of `tables`, at address 0.
bool read_debug_frame_entry(const Tables& tables, std::uint64_t address, FrameEntry& entry);

/// Splits off the next record of either section, without its length.
Cursor take_record(Cursor& records);

/// For a `pc` that the entry covers.
Rule rule_in(const FrameEntry& entry, std::uint64_t pc);

/// Finds the entry that covers `pc` through the sorted table of .eh_frame_hdr.
bool find_frame_entry(const Tables& tables, std::uint64_t pc, FrameEntry& entry);

}  // namespace causal::unwind
