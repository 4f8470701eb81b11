#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

namespace causal::inline profile {

/// A new file that no other run is writing and that took no existing file's contents away.
class OutputFile {
 public:
  /// Throws `Error` if nothing can be written there.
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Raises no signal, at a size limit or on a closed pipe either.
  [[nodiscard]] std::error_code append(std::string_view bytes) const;
  /// Whether somebody has deleted the file, or its folder.
  [[nodiscard]] bool was_removed() const;
  /// Makes a removed file again, with all that was written to it.
  [[nodiscard]] std::error_code restore() const;
  /// Removes the file and puts the earlier one back.
  void discard();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

 private:
  enum class Claim { kOurs, kBusy, kTryAgain };

  Claim claim();
  void back_up();
  void close();

  std::filesystem::path path_;
  std::filesystem::path target_;  ///< `path_` with links followed; empty for a device or pipe.
  std::filesystem::path backup_;
  std::vector<std::string> notices_;
  int descriptor_ = -1;
  bool existed_ = false;
};

}  // namespace causal::profile
