// The one way in: profiles of every format, gzipped or not.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "libcausal/profile/digest.h"

namespace causal::formats {

struct LoadOptions {
  /// The event of `perf script` text, or the sample type of pprof. Empty for the main one.
  std::string event;
  /// Keeps each sample apart, with its time. Otherwise memory follows the distinct stacks.
  bool keep_times = false;
};

struct ProfileSource {
  std::string path;                  ///< A file, a folder of profiles, or `-` for standard input.
  std::optional<std::string> bytes;  ///< Of a file that is in memory, and has no path.
};

/// What decides whether a file is wanted.
struct Outline {
  std::chrono::sys_time<Nanoseconds> started;
  Nanoseconds elapsed;
  std::map<std::string, std::string> labels;
};

/// The files that some sources stand for, of which one at a time is in memory. A folder's file that cannot be read is
/// left out with a warning; any other throws `Error`.
class ProfileFiles {
 public:
  /// The sources must outlive this.
  ProfileFiles(const std::vector<ProfileSource>& sources, LoadOptions options);

  /// Reads every file for its outline, and puts those of each folder in the order of time, not of name.
  void survey();
  /// Call once.
  void read_each(const std::function<bool(const Outline&)>& is_wanted, const std::function<void(Profile)>& take);

  /// Of the files that were read so far.
  [[nodiscard]] std::vector<Outline> outlines() const;
  [[nodiscard]] const std::vector<Warning>& warnings() const { return warnings_; }

 private:
  struct File {
    std::string path;
    std::optional<Outline> outline;
    std::unique_ptr<Profile> kept;  ///< From the survey.
  };

  struct Group {
    const ProfileSource* source;
    bool is_folder;
    std::vector<File> files;
  };

  std::optional<Profile> read(const Group& group, File& file);
  void drop_unread(Group& group) const;

  LoadOptions options_;
  std::vector<Group> groups_;
  std::vector<Warning> warnings_;
};

/// Adds up profiles as if they had run one after another.
class Merger {
 public:
  explicit Merger(bool keep_times) : keep_times_(keep_times) {}

  void add(Profile profile);
  /// None if none was added.
  std::optional<Profile> take() { return std::move(merged_); }

 private:
  bool keep_times_;
  std::size_t added_ = 0;
  std::optional<Profile> merged_;
  EventSummer summer_;
  std::set<std::pair<std::chrono::sys_time<Nanoseconds>, Nanoseconds>> periods_;
};

}  // namespace causal::formats
