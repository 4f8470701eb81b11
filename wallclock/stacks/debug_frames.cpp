#include "wallclock/stacks/debug_frames.h"

#include <algorithm>

namespace causal::wallclock {

DebugFrames::DebugFrames(std::string section) : section_(std::move(section)) {
  for (unwind::Cursor next(tables(), 0); !next.at_end(); unwind::take_record(next)) {
    // Linkers leave the entries of discarded code at address 0.
    if (unwind::FrameEntry entry; read_debug_frame_entry(tables(), next.address(), entry) && entry.begin != 0) {
      rows_.push_back({entry.begin, next.address()});
    }
  }
  std::ranges::sort(rows_, {}, &Row::begin);
}

unwind::Tables DebugFrames::tables() const {
  const auto* const begin = reinterpret_cast<const std::byte*>(section_.data());
  return {begin, begin + section_.size()};
}

std::optional<unwind::FrameEntry> DebugFrames::entry_at(std::uint64_t address) const {
  const auto later = std::ranges::upper_bound(rows_, address, {}, &Row::begin);
  unwind::FrameEntry entry;
  if (later == rows_.begin() || !read_debug_frame_entry(tables(), std::prev(later)->offset, entry)) return std::nullopt;
  return address < entry.end ? std::optional(entry) : std::nullopt;
}

}  // namespace causal::wallclock
