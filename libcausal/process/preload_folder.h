#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "libcausal/base/descriptor.h"

namespace causal::process {

/// The runtime that is installed with the running executable.
std::filesystem::path installed_runtime();

/// A private folder with links to the libraries to preload, since LD_PRELOAD cannot hold a space or a colon, and with
/// the id of the shared memory. It is locked while in use; a new one removes those that killed runs left.
class PreloadFolder {
 public:
  /// Throws `Error`.
  PreloadFolder(const std::vector<std::filesystem::path>& libraries, int memory_id);
  PreloadFolder(const PreloadFolder&) = delete;
  PreloadFolder& operator=(const PreloadFolder&) = delete;
  ~PreloadFolder();

  /// For LD_PRELOAD.
  [[nodiscard]] const std::string& preload_list() const { return preload_list_; }
  /// Whoever keeps this open keeps the folder from being removed by another run.
  [[nodiscard]] int lock() const { return lock_.get(); }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
  std::string preload_list_;
};

}  // namespace causal::process
