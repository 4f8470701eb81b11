#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "libcausal/base/code_address.h"
#include "libcausal/unwind/rule.h"
#include "wallclock/stacks/debug_frames.h"

namespace causal::wallclock {

/// A module's unwind tables, copied from a process's memory, where they are even if the file is gone or out of reach.
/// Addresses are the module's own virtual ones.
class ModuleImage {
 public:
  /// `header` is where the process has the ELF header. Nothing if there is none.
  static std::optional<ModuleImage> load(int tid, std::uint64_t header);

  /// A static program has no .eh_frame_hdr, and only its file tells where .eh_frame is.
  [[nodiscard]] bool has_index() const { return !bytes_.empty(); }
  void build_index(int tid, std::uint64_t header, AddressRange eh_frame);

  /// The virtual address of the ELF header.
  [[nodiscard]] std::uint64_t header_address() const { return header_address_; }
  const unwind::Rule& rule_at(std::uint64_t address);
  [[nodiscard]] std::optional<AddressRange> function_around(std::uint64_t address) const;

  /// `read` gives the module's .debug_frame, and is called when that is first needed.
  void set_debug_frames(std::function<std::string()> read) { read_debug_frames_ = std::move(read); }
  const unwind::Rule& debug_rule_at(std::uint64_t address);

 private:
  [[nodiscard]] unwind::Tables tables() const;

  std::uint64_t header_address_ = 0;
  std::uint64_t bytes_address_ = 0;
  std::uint64_t index_address_ = 0;
  std::vector<std::byte> bytes_;
  std::unordered_map<std::uint64_t, unwind::Rule> rules_;
  std::function<std::string()> read_debug_frames_;
  std::optional<DebugFrames> debug_frames_;
  std::unordered_map<std::uint64_t, unwind::Rule> debug_rules_;
};

}  // namespace causal::wallclock
