#include "formats/load.h"

#include <algorithm>
#include <filesystem>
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

Profile read_file(const ProfileSource& source, const std::string& path, const LoadOptions& options) {
  const auto open = [&] { return source.bytes ? memory_source(*source.bytes) : file_source(path); };
  return read_any(source.bytes ? "the profile" : path == "-" ? "standard input" : path, open, options);
}

}  // namespace

ProfileFiles::ProfileFiles(const std::vector<ProfileSource>& sources, LoadOptions options)
    : options_(std::move(options)) {
  if (sources.empty())
    throw Error("no profile was named.\n  Name a file such as profile.causal, a folder, or - for standard input.");
  if (std::ranges::count(sources, "-", &ProfileSource::path) > 1) throw Error("standard input can be read only once.");
  for (const ProfileSource& source : sources) {
    std::error_code not_there;
    const bool is_folder = !source.bytes && source.path != "-" && std::filesystem::is_directory(source.path, not_there);
    groups_.push_back({&source, is_folder});
    for (const std::string& path : is_folder ? files_in(source.path) : std::vector{source.path})
      groups_.back().files.push_back({path});
  }
}

void ProfileFiles::survey() {
  for (Group& group : groups_) {
    for (File& file : group.files) {
      std::optional<Profile> profile = read(group, file);
      std::error_code ignored;
      const bool is_stream = file.path == "-" || !std::filesystem::is_regular_file(file.path, ignored);
      const bool is_alone = groups_.size() == 1 && group.files.size() == 1;
      if (profile && (is_stream || is_alone)) file.kept = std::make_unique<Profile>(std::move(*profile));
    }
    drop_unread(group);
    std::ranges::stable_sort(group.files, {}, [](const File& file) { return file.outline->started; });
  }
}

void ProfileFiles::read_each(const std::function<bool(const Outline&)>& is_wanted,
                             const std::function<void(Profile)>& take) {
  for (Group& group : groups_) {
    for (File& file : group.files) {
      if (file.outline && !is_wanted(*file.outline)) continue;
      std::optional<Profile> profile = file.kept ? std::move(*file.kept) : read(group, file);
      if (profile && is_wanted(*file.outline)) take(std::move(*profile));
    }
    drop_unread(group);
  }
}

std::optional<Profile> ProfileFiles::read(const Group& group, File& file) {
  try {
    Profile profile = read_file(*group.source, file.path, options_);
    file.outline = {profile.started, profile.elapsed, profile.labels};
    return profile;
  } catch (const Error& error) {
    if (!group.is_folder) throw;
    // A recorder that is still going removes its oldest file at any moment.
    std::error_code ignored;
    if (std::filesystem::exists(file.path, ignored))
      warnings_.push_back({std::string("left out a file: ") + error.what()});
    file.outline.reset();
    return std::nullopt;
  }
}

void ProfileFiles::drop_unread(Group& group) const {
  std::erase_if(group.files, [](const File& file) { return !file.outline; });
  if (!group.files.empty()) return;
  throw Error("no file in " + group.source->path + " can be read" +
              (warnings_.empty() ? "." : "; " + warnings_.back().message));
}

std::vector<Outline> ProfileFiles::outlines() const {
  std::vector<Outline> outlines;
  for (const Group& group : groups_) {
    for (const File& file : group.files) {
      if (file.outline) outlines.push_back(*file.outline);
    }
  }
  return outlines;
}

void Merger::add(Profile profile) {
  ++added_;
  // No two of our own profiles begin and end in the same nanoseconds.
  if (profile.origin != Origin::kImport && !periods_.emplace(profile.started, profile.elapsed).second) {
    profile.warn(
        {"a profile was given twice, so it counts twice, and the intervals are too narrow.\n  Name each file "
         "once, and no copy of it."});
  }
  if (!merged_) {
    merged_ = std::move(profile);
    return;
  }
  try {
    merge(*merged_, profile);
  } catch (const Error& error) {
    throw Error("cannot merge profile " + std::to_string(added_) + " with what comes before it: " + error.what());
  }
  if (!keep_times_) summer_.sum_if_grown(*merged_);
}

}  // namespace causal::formats
