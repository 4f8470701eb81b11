#pragma once

#include <map>
#include <set>
#include <vector>

#include "libcausal/process/experiment_publisher.h"
#include "libcausal/process/record.h"
#include "libcausal/profile/class_names.h"
#include "libcausal/profile/process_matcher.h"
#include "libcausal/program/code_search.h"
#include "libcausal/program/module_roster.h"

namespace causal::experiments {

/// Targets by name. Each entry is one target.
struct TargetNames {
  std::vector<std::string> lines;      ///< FILE:LINE
  std::vector<std::string> functions;  ///< NAME or MODULE:NAME
  std::vector<std::string> waits;      ///< `disk`, `network` or `sleep`
  std::vector<std::string> threads;    ///< Globs on thread names.
  std::vector<std::string> processes;  ///< Globs on command lines.

  [[nodiscard]] bool empty() const {
    return lines.empty() && functions.empty() && waits.empty() && threads.empty() && processes.empty();
  }
};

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
    std::optional<program::SourceLine> line;
    process::TargetClause clause;
    program::NearMisses misses;
    std::size_t modules_seen = 0;
    std::map<ModuleId, std::uint64_t> revisions_seen;  ///< Of each language.
    std::optional<TargetId> id;                        ///< Once it is found.
    std::set<std::string> fits;                        ///< The files or functions that the name fits.
    bool is_in_language = false;                       ///< Some of them are not native.
    std::optional<ProcessMatcher> processes;
    Nanoseconds time{};       ///< In samples that can be sped up.
    Nanoseconds peer_wait{};  ///< In waits for other threads, which cannot.

    [[nodiscard]] bool was_sampled() const { return time + peer_wait > Nanoseconds{}; }
  };

  NamedTargets(program::ModuleRoster& modules, Profile& profile) : modules_(modules), profile_(profile) {}

  /// Returns the indexes of their entries. Throws `Error` for a name of the wrong form.
  std::vector<std::size_t> add(const TargetNames& names);
  /// Looks in modules and code that are new.
  void update();
  /// Takes a sample, or the end of a thread, which may have been too brief to have any.
  void count(const process::Record& record, ThreadId thread);

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  /// For an entry that has not been found.
  [[nodiscard]] static std::string explain_absence(const Entry& entry);

 private:
  std::size_t add(Entry entry);
  void seek(Entry& entry, ModuleId module);
  bool is_native_of_user(ModuleId module);
  bool means(const Entry& entry, ModuleId module, const symbols::FunctionMatch& match);
  void forget_foreign_namesakes(Entry& entry);

  program::ModuleRoster& modules_;
  Profile& profile_;
  std::vector<Entry> entries_;
  bool has_interpreter_ = false;
};

}  // namespace causal::experiments
