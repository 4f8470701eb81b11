#include "libcausal/runtime/loading/standby_patches.h"

#include <dlfcn.h>
#include <link.h>

#include "libcausal/runtime/loading/entry_patches.h"
#include "libcausal/runtime/loading/modules.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

struct KnownModule {
  /// Of its dynamic section. One that was unloaded leaves an address in no module, or in another.
  std::atomic<std::uint64_t> address;
  std::atomic<bool> is_served;
};

KnownModule modules[protocol::ModuleBoard::kMaxModules];
std::atomic<bool> has_unserved{false};
std::atomic<std::uint32_t> patched_for{0};  ///< Which of `Shared::visitors`; 0 for none.
std::atomic<bool> is_patching{false};

/// False if the profiler has not looked at the module yet.
bool serve(std::uint64_t address) {
  const CodeAddress place = facts_at(address).address;
  const ModuleId id = module_of(place);
  if (id == kNoModule) return true;
  const protocol::ModuleBoard& board = process.shared->modules;
  if (!board.answered[id - 1].load()) return false;
  const std::uint64_t bias = address - offset_of(place);
  if (board.has_breakpoints[id - 1].load())
    send_struct({.kind = protocol::RecordKind::kMapping, .time = now(), .value = id}, bias);
  apply_entry_patches(id, bias);
  return true;
}

void serve_all(bool anew) {
  for (KnownModule& module : modules) {
    if (module.address == 0) return;
    if (anew || !module.is_served) module.is_served = serve(module.address);
    if (!module.is_served) has_unserved.store(true);
  }
}

}  // namespace

void remember_module_at(void* address) {
  dl_find_object object;
  if (!process.settings.is_standby || _dl_find_object(address, &object) != 0) return;
  const auto dynamic = reinterpret_cast<std::uint64_t>(object.dlfo_link_map->l_ld);
  for (KnownModule& module : modules) {
    std::uint64_t known = 0;
    if (!module.address.compare_exchange_strong(known, dynamic) && known != dynamic) continue;
    module.is_served.store(false);
    return has_unserved.store(true);
  }
}

void follow_patches(bool is_there) {
  if (!process.settings.is_standby) return;
  const std::uint32_t visitor = is_there ? process.shared->visitors.load() : 0;
  const bool is_up_to_date = patched_for.load(kRelaxed) == visitor && (!is_there || !has_unserved.load(kRelaxed));
  if (is_up_to_date || !is_own_process() || is_patching.exchange(true)) return;
  has_unserved.store(false);
  const bool is_new = patched_for.exchange(visitor) != visitor;
  if (is_new) remove_entry_patches();
  if (is_there) serve_all(is_new);
  is_patching.store(false);
}

void unlock_patches_after_fork() {
  if (is_patching.exchange(false)) patched_for.store(~0U);
}

}  // namespace causal::runtime
