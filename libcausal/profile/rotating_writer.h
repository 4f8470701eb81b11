#pragma once

#include <memory>

#include "libcausal/profile/profile_writer.h"
#include "libcausal/profile/transfer.h"

namespace causal::inline profile {

/// Writes a folder of profiles, each whole by itself. A file ends at the first flush after each `period` of
/// `Profile::elapsed`. Only files that a rotating writer made count towards `keep`, and only those are ever removed.
/// If the folder or the current file is removed, recording goes on in a new one.
class RotatingWriter final : public ProfileSink {
 public:
  /// Makes the folder if need be. Throws `Error` if it cannot be written.
  RotatingWriter(std::filesystem::path folder, Nanoseconds period, std::size_t keep);

  void flush(Profile& profile) override;
  void finish(Profile& profile) override;
  void discard() override;

  [[nodiscard]] const std::filesystem::path& path() const override { return folder_; }
  [[nodiscard]] std::vector<std::string> notices() const override { return notices_; }
  [[nodiscard]] std::optional<std::string> failure() const override { return failure_; }

 private:
  struct Part {
    explicit Part(const std::filesystem::path& path) : writer(path) {}

    ProfileWriter writer;
    Profile profile;
    Transfer transfer{profile};
  };

  void store(Profile& profile, Ending ending);
  void open_part(const Profile& profile);
  void make_room() const;

  std::filesystem::path folder_;
  std::filesystem::path place_;  ///< `folder_`, whatever becomes of the working directory.
  std::filesystem::perms permissions_{};
  Nanoseconds period_;
  std::size_t keep_;
  bool made_folder_ = false;
  Nanoseconds part_begin_{};
  Nanoseconds last_flush_{};
  Nanoseconds unstored_{};  ///< The time since the last file for which none could be made.
  std::string unstored_cause_;
  std::size_t warnings_stored_ = 0;
  std::unique_ptr<Part> part_;
  std::vector<std::string> notices_;
  std::optional<std::string> failure_;
};

}  // namespace causal::profile
