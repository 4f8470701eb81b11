#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "libcausal/base/descriptor.h"
#include "libcausal/protocol/preload_path.h"

namespace causal::process {

/// The runtime that is installed with the running executable.
std::filesystem::path installed_runtime();

/// The folder that libraries are preloaded from: their own, unless LD_PRELOAD cannot hold its path, as with a space or
/// a colon. Then it is a private one with links. That is locked while in use, and a new one removes those that killed
/// runs left. One for standby stays.
class PreloadFolder {
 public:
  /// The libraries lie in one folder. Throws `Error`.
  PreloadFolder(const std::vector<std::filesystem::path>& libraries, protocol::MemoryTicket ticket);
  PreloadFolder(const PreloadFolder&) = delete;
  PreloadFolder& operator=(const PreloadFolder&) = delete;
  ~PreloadFolder();

  /// For LD_PRELOAD.
  [[nodiscard]] const std::string& preload_list() const { return preload_list_; }
  /// Whoever keeps this open keeps the folder from being removed by another run. -1 if there is no need.
  [[nodiscard]] int lock() const { return lock_.get(); }

 private:
  std::filesystem::path links_;
  Descriptor lock_;
  std::string preload_list_;
};

}  // namespace causal::process
