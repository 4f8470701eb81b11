#pragma once

#include <map>
#include <vector>

#include "commands/program/code_search.h"
#include "commands/program/module_roster.h"
#include "commands/run.h"
#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/record.h"

namespace causal {

/// `waits:disk` and its like, for the kinds of wait that can be a target. Empty for the others.
std::string wait_class_name(protocol::WaitKind kind);

/// Reuses the entry of the same kind and name.
TargetId intern_target(Profile& profile, const Target& target);

/// The targets that the user named. Each is sought in every module, also in those that are loaded late.
class NamedTargets {
 public:
  struct Entry {
    Target target;
    std::string asked;  ///< As the user wrote it.
    std::optional<SourceLine> line;
    TargetClause clause;
    NearMisses misses;
    std::size_t modules_seen = 0;
    std::optional<TargetId> id;  ///< Once it is found.
    std::size_t copies = 0;      ///< The other files or functions that the name fits too.
    Nanoseconds time{};          ///< In samples that can be sped up.
    Nanoseconds peer_wait{};     ///< In waits for other threads, which cannot.
  };

  NamedTargets(ModuleRoster& modules, Profile& profile) : modules_(modules), profile_(profile) {}

  /// Returns the indexes of their entries. Throws `Error` for a name of the wrong form.
  std::vector<std::size_t> add(const TargetNames& names);
  /// Looks in modules that are new.
  void update();
  void count(const Record& record, const std::string& thread_name);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// For an entry that has not been found.
  [[nodiscard]] static std::string explain_absence(const Entry& entry);

 private:
  std::size_t add(Entry entry);
  void seek(Entry& entry, ModuleId module);

  ModuleRoster& modules_;
  Profile& profile_;
  std::vector<Entry> entries_;
};

bool matches_thread(const std::string& glob, const std::string& name);

/// Whether the time of a sample would shrink if its code were faster.
inline bool can_be_sped_up(const protocol::RecordHeader& sample) {
  return sample.kind != protocol::RecordKind::kWaitSample || (sample.flags & protocol::kOutsideWait) != 0;
}

}  // namespace causal
