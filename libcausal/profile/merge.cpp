#include "libcausal/profile/merge.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "libcausal/base/error.h"
#include "libcausal/profile/limits.h"
#include "libcausal/profile/transfer.h"

namespace causal::inline profile {
namespace {

using BuildIds = std::set<std::string>;

bool holds_nothing(const Profile& profile) {
  return profile.samples.empty() && profile.pairs.empty() && profile.usage.empty() && profile.progress.empty();
}

std::string weight_unit(const Profile& profile) {
  return profile.origin == Origin::kImport ? "imported " + profile.import_unit : "measured time";
}

std::map<std::string, BuildIds> builds_by_name(const Profile& profile) {
  std::map<std::string, BuildIds> builds;
  for (const ModuleInfo& module : profile.modules) {
    if (!module.build_id.empty()) builds[std::filesystem::path(module.path).filename()].insert(module.build_id);
  }
  return builds;
}

/// The builds of the user's own code, whatever their files are called.
BuildIds own_builds(const Profile& profile) {
  std::set<std::string> own;
  for (const Frame& frame : profile.stacks.frames()) {
    if (frame.in_scope) own.insert(frame.module);
  }
  BuildIds result;
  for (const auto& [name, ids] : builds_by_name(profile)) {
    if (own.contains(name)) result.insert(ids.begin(), ids.end());
  }
  return result;
}

bool disjoint(const BuildIds& a, const BuildIds& b) {
  return !a.empty() && !b.empty() && std::ranges::none_of(a, [&](const std::string& id) { return b.contains(id); });
}

void require_same_build(const Profile& a, const Profile& b) {
  const auto refuse = [](const std::string& what, const BuildIds& first, const BuildIds& second) {
    throw Error("they are of different builds: " + what + " has build id " + *first.begin() + " in one and " +
                *second.begin() + " in the other, so a line may not be the same code in both.\n" +
                "  Report on them one at a time, or compare them with `causal diff`.");
  };
  auto theirs = builds_by_name(b);
  for (const auto& [name, ours] : builds_by_name(a)) {
    if (disjoint(ours, theirs[name])) refuse(name, ours, theirs[name]);
  }
  if (disjoint(own_builds(a), own_builds(b))) refuse("the program", own_builds(a), own_builds(b));
}

void merge_description(Profile& into, const Profile& other) {
  if (holds_nothing(into) && (!holds_nothing(other) || other.origin == Origin::kRun)) {
    into.origin = other.origin;
    into.import_unit = other.import_unit;
  }
  if (other.origin == Origin::kRun && into.origin == Origin::kRecord) into.origin = Origin::kRun;
  if (into.started.time_since_epoch().count() == 0 && into.elapsed.count() == 0) {
    into.started = other.started;
    into.labels = other.labels;
  }
  if (other.started.time_since_epoch().count() != 0) into.started = std::min(into.started, other.started);
  if (into.command.empty()) into.command = other.command;
  // A label stays only while it is true of the whole.
  std::erase_if(into.labels, [&](const auto& label) {
    const auto theirs = other.labels.find(label.first);
    return theirs == other.labels.end() || theirs->second != label.second;
  });
  into.cores = std::max(into.cores, other.cores);
}

}  // namespace

void merge(Profile& into, const Profile& other) {
  if (!holds_nothing(into) && !holds_nothing(other) && weight_unit(into) != weight_unit(other)) {
    throw Error("one counts " + weight_unit(into) + " and the other " + weight_unit(other) +
                ", which cannot be added.\n  Read them one at a time.");
  }
  if (into.origin == Origin::kRun || other.origin == Origin::kRun) require_same_build(into, other);
  if (into.elapsed + other.elapsed >= kMaxDuration)
    throw Error("together they last longer than the limit of 10 years.");

  merge_description(into, other);
  Transfer transfer(into);
  transfer.copy_targets(other);
  transfer.copy_events(other, into.elapsed);
  into.elapsed += other.elapsed;
}

}  // namespace causal::profile
