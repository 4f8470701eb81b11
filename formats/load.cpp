#include "formats/load.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "formats/read_any.h"
#include "libcausal/base/error.h"
#include "libcausal/profile/merge.h"

namespace causal::formats {
namespace {

/// Our own profiles if there are any, which leaves out their backups and whatever else lies beside them.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> ours;
  std::vector<std::string> others;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename();
    std::error_code vanished;
    if (name.starts_with('.') || !entry.is_regular_file(vanished)) continue;
    (name.ends_with(".causal") || name.ends_with(".causal.gz") ? ours : others).push_back(entry.path());
  }
  if (error) throw Error("cannot read " + folder + ": " + error.message() + ".");
  if (ours.empty()) ours = std::move(others);
  if (ours.empty()) throw Error("the folder " + folder + " holds no profiles.");
  std::ranges::sort(ours);
  return ours;
}

Profile load_file(const std::string& path, const LoadOptions& options) {
  return read_any(
      path == "-" ? "standard input" : path, [&] { return file_source(path); }, options);
}

void load_folder(const std::string& folder, const LoadOptions& options, std::vector<Profile>& profiles) {
  const std::size_t first = profiles.size();
  std::vector<Warning> unreadable;
  for (const std::string& path : files_in(folder)) {
    try {
      profiles.push_back(load_file(path, options));
    } catch (const Error& error) {
      // A recorder that is still going removes its oldest file at any moment.
      std::error_code ignored;
      if (std::filesystem::exists(path, ignored))
        unreadable.push_back({std::string("left out a file: ") + error.what()});
    }
  }
  if (profiles.size() == first) {
    throw Error("no file in " + folder + " can be read" + (unreadable.empty() ? "." : "; " + unreadable[0].message));
  }
  const std::span loaded = std::span(profiles).subspan(first);
  std::ranges::stable_sort(loaded, {}, &Profile::started);
  loaded.back().warnings.insert(loaded.back().warnings.end(), unreadable.begin(), unreadable.end());
}

/// No two of our own profiles begin and end in the same nanoseconds.
bool has_copies(const std::vector<Profile>& profiles) {
  std::set<std::pair<std::chrono::sys_time<Nanoseconds>, Nanoseconds>> periods;
  return std::ranges::any_of(profiles, [&](const Profile& profile) {
    return profile.origin != Origin::kImport && !periods.emplace(profile.started, profile.elapsed).second;
  });
}

}  // namespace

std::vector<Profile> load_each(const std::vector<ProfileSource>& sources, const LoadOptions& options) {
  if (sources.empty())
    throw Error("no profile was named.\n  Name a file such as profile.causal, a folder, or - for standard input.");
  if (std::ranges::count(sources, "-", &ProfileSource::path) > 1) throw Error("standard input can be read only once.");
  std::vector<Profile> profiles;
  for (const ProfileSource& source : sources) {
    const std::string& path = source.path;
    std::error_code not_there;
    if (source.bytes) {
      profiles.push_back(read_any(
          "the profile", [&] { return memory_source(*source.bytes); }, options));
    } else if (path != "-" && std::filesystem::is_directory(path, not_there)) {
      load_folder(path, options, profiles);
    } else {
      profiles.push_back(load_file(path, options));
    }
  }
  return profiles;
}

Profile merge_all(std::vector<Profile> profiles) {
  const bool has_repeats = has_copies(profiles);
  Profile merged = std::move(profiles.at(0));
  for (std::size_t index = 1; index < profiles.size(); ++index) {
    try {
      merge(merged, std::exchange(profiles[index], {}));
    } catch (const Error& error) {
      throw Error("cannot merge profile " + std::to_string(index + 1) + " with what comes before it: " + error.what());
    }
  }
  if (has_repeats) {
    merged.warnings.push_back(
        {"a profile was given twice, so it counts twice, and the intervals are too narrow.\n  Name each file once, and "
         "no copy of it."});
  }
  return merged;
}

}  // namespace causal::formats
