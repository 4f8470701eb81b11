#pragma once

#include <map>

#include "libcausal/base/units.h"
#include "libcausal/process/mappings.h"
#include "libcausal/process/process_memory.h"
#include "wallclock/stacks/module_image.h"
#include "wallclock/stacks/stack_namer.h"

namespace causal::wallclock {

struct LoadedModule {
  ModuleId id = kNoModule;
  ModuleImage image;
  bool is_runtime = false;  ///< Our own preloaded library, whose frames are left out.
  symbols::StackWalker* walker = nullptr;
  // What its machine code has told, by address.
  std::unordered_map<std::uint64_t, unwind::Rule> rules_from_code;
  std::unordered_map<std::uint64_t, bool> follows_call;
};

/// The modules of all processes, each read once.
class ModuleCache {
 public:
  explicit ModuleCache(StackNamer& namer) : namer_(namer) {}

  /// Null for code that is in no ELF file.
  LoadedModule* find(int tid, const process::CodeMapping& mapping);
  [[nodiscard]] StackNamer& namer() const { return namer_; }

 private:
  StackNamer& namer_;
  std::map<std::pair<std::uint64_t, std::string>, LoadedModule> modules_;  ///< By inode and path.
};

/// The code of one process. It is reached through any of its threads, since the first may have ended.
class AddressSpace {
 public:
  struct Code {
    LoadedModule* module = nullptr;  ///< Null for a JIT's.
    std::uint64_t bias = 0;

    [[nodiscard]] CodeAddress address_of(std::uint64_t pc) const {
      return code_address(module == nullptr ? kNoModule : module->id, pc - bias);
    }
  };

  AddressSpace(ModuleCache& modules, int pid) : modules_(modules), pid_(pid) {}

  unwind::JitFrame jit_frame(unwind::Registers& registers, process::StackMemory& stack) {
    return modules_.namer().jit_frame(pid_, registers, unwind::CodeReader::through(stack));
  }

  /// Nothing if the address is not executable, as far as is known.
  std::optional<Code> code_at(int tid, std::uint64_t address);
  /// Reads the mappings again, unless they are younger than `max_age`, or more where they are many. Says whether it
  /// did.
  bool refresh(int tid, Nanoseconds max_age);
  void invalidate() { read_at_.reset(); }

 private:
  ModuleCache& modules_;
  int pid_;
  std::vector<process::CodeMapping> mappings_;
  std::vector<std::optional<Code>> code_;  ///< Of each mapping, once asked for.
  std::optional<Nanoseconds> read_at_;
  int dearness_ = 1;
};

}  // namespace causal::wallclock
