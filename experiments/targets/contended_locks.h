#pragma once

#include <deque>
#include <map>

#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/record.h"
#include "libcausal/profile/profile.h"
#include "libcausal/program/module_roster.h"
#include "libcausal/symbols/elf_file.h"

namespace causal::experiments {

/// The locks that threads wait for. Speeding one up means speeding up all that is done while it is held.
class ContendedLocks {
 public:
  /// One variable, or the locks on the heap that the same places wait for, as those of a table's buckets.
  struct Group {
    Target target;  ///< Its place is one that waits for it.
    process::TargetClause clause;
    double held = 0;
    double awaited = 0;
  };

  explicit ContendedLocks(program::ModuleRoster& modules) : modules_(modules) {}

  void add(const process::Record& sample);
  [[nodiscard]] const std::deque<Group>& groups() const { return groups_; }

 private:
  void add_wait(const process::Record& sample);
  std::optional<Frame> taker_in(std::span<const CodeAddress> stack);
  std::string variable_at(CodeAddress address);

  program::ModuleRoster& modules_;
  std::deque<Group> groups_;
  std::map<CodeAddress, Group*> by_mark_;
  std::map<std::string, Group*> by_name_;  ///< Of a variable, or of a place that waits for a lock which is none.
  std::map<ModuleId, std::vector<symbols::ElfFile::Symbol>> symbols_;
};

}  // namespace causal::experiments
