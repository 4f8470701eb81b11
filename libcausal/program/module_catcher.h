#pragma once

#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "libcausal/base/descriptor.h"
#include "libcausal/process/new_names.h"
#include "libcausal/protocol/shared.h"

namespace causal::program {

struct CaughtModule {
  ModuleId id;
  std::string path;  ///< As the user knows it.
  bool is_program;
  Descriptor file;  ///< Not open if it is out of reach.
  Descriptor root;  ///< That of the process, if it is not ours.
};

/// Opens each file as soon as a process has named it. The process waits for that, so it has a thread of its own: the
/// main one may be asleep, or reading debug information.
class ModuleCatcher {
 public:
  explicit ModuleCatcher(protocol::ModuleBoard& board);
  ~ModuleCatcher();

  /// All that were named since the last call.
  std::vector<CaughtModule> take();

 private:
  void catch_new();
  void keep_watch();

  protocol::ModuleBoard& board_;
  std::mutex mutex_;
  process::NewNames<decltype(protocol::ModuleBoard::paths)> names_;
  std::vector<CaughtModule> caught_;
  std::atomic<bool> is_ending_ = false;
  std::thread watch_;
};

}  // namespace causal::program
