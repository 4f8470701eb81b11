#pragma once

#include <optional>
#include <string>
#include <vector>

#include "libcausal/unwind/frame_entry.h"

namespace causal::wallclock {

/// A .debug_frame section: unwind tables that are in a file and not in memory, as Go's are.
class DebugFrames {
 public:
  explicit DebugFrames(std::string section);

  /// It points into this object.
  [[nodiscard]] std::optional<unwind::FrameEntry> entry_at(std::uint64_t address) const;

 private:
  struct Row {
    std::uint64_t begin;
    std::uint64_t offset;
  };

  [[nodiscard]] unwind::Tables tables() const;

  std::string section_;
  std::vector<Row> rows_;
};

}  // namespace causal::wallclock
