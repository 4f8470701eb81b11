#pragma once

#include "libcausal/profile/output_file.h"
#include "libcausal/profile/profile_encoder.h"
#include "libcausal/profile/profile_sink.h"

namespace causal::inline profile {

/// Appends a growing profile to one file, which can be read at any moment. An existing file is kept under another name.
class ProfileWriter final : public ProfileSink {
 public:
  /// Throws `Error` if the path cannot be written.
  explicit ProfileWriter(const std::filesystem::path& path);

  void flush(Profile& profile) override;
  /// If the file was removed meanwhile, as by a `make clean`, it is made again.
  void finish(Profile& profile) override;
  void discard() override { file_.discard(); }

  [[nodiscard]] const std::filesystem::path& path() const override { return file_.path(); }
  [[nodiscard]] std::vector<std::string> notices() const override { return file_.notices(); }
  [[nodiscard]] std::optional<std::string> failure() const override { return failure_; }
  [[nodiscard]] bool was_removed() const { return file_.was_removed(); }

 private:
  void append(Profile& profile, Ending ending);

  OutputFile file_;
  ProfileEncoder encoder_;
  std::optional<std::string> failure_;
};

}  // namespace causal::profile
