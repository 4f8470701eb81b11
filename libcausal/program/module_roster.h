#pragma once

#include <map>
#include <string>
#include <vector>

#include "libcausal/program/module_catcher.h"
#include "libcausal/protocol/shared.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::program {

/// The files that the program has loaded, known to the symbolizer under the ids that the runtime gave them.
class ModuleRoster {
 public:
  ModuleRoster(protocol::ModuleBoard& board, symbols::Scope scope);

  /// Names a file as the runtime would, so that both get the same id.
  ModuleId add(const std::string& path, bool is_program);
  /// Takes in what the runtime has named.
  void update();
  /// Lets processes that wait for their patches go on.
  void answer(ModuleId id) { board_.answered[id - 1].store(true, std::memory_order_release); }

  /// In the order in which they appeared. Readers keep their own place in it.
  [[nodiscard]] const std::vector<ModuleId>& ids() const { return ids_; }
  [[nodiscard]] bool is_known(ModuleId id) const { return paths_.contains(id); }
  /// Whether it is a program or a library of the user's, not the system's or ours.
  [[nodiscard]] bool is_own(ModuleId id) const;
  [[nodiscard]] symbols::Symbolizer& symbolizer() { return symbolizer_; }

 private:
  struct File {
    std::string path;
    bool is_program;
  };

  protocol::ModuleBoard& board_;
  ModuleCatcher catcher_;
  symbols::Symbolizer symbolizer_;
  std::vector<ModuleId> ids_;
  std::map<ModuleId, File> paths_;
};

}  // namespace causal::program
