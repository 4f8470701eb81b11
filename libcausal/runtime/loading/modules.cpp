#include "libcausal/runtime/loading/modules.h"

#include <dlfcn.h>
#include <link.h>

#include "libcausal/runtime/interpreter.h"
#include "libcausal/runtime/loading/entry_patches.h"
#include "libcausal/runtime/loading/module_ids.h"
#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/sampling/jit_frames.h"
#include "libcausal/runtime/shared_cache.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

SharedCache<CodeFacts, 8192> facts_by_pc;

void await_answer(ModuleId id) {
  constexpr Nanos kPollInterval = 100 * kMicrosecond;
  const protocol::ModuleBoard& board = process.shared->modules;
  while (!board.answered[id - 1].load() && !is_abandoned(now())) sleep_for(kPollInterval);
  if (board.has_breakpoints[id - 1].load()) await_reading();
}

void announce(const link_map& module, ModuleId id) {
  look_for_jit(module);
  look_for_interpreter(module);
  await_opening(id);
  if (id == kNoModule || !process.settings.has_patches) return;
  send_struct({.kind = protocol::RecordKind::kMapping, .time = now(), .value = id}, module.l_addr);
  await_answer(id);
  apply_entry_patches(id, module.l_addr);
}

}  // namespace

CodeFacts facts_at(std::uint64_t pc) {
  CodeFacts facts{};
  if (facts_by_pc.find(pc, facts)) return facts;
  dl_find_object object;
  if (_dl_find_object(reinterpret_cast<void*>(pc), &object) != 0) {
    return {code_address(kNoModule, pc), unwind::frame_pointer_rule()};
  }
  const ModuleId id = id_of(*object.dlfo_link_map);
  facts.address = code_address(id, id == kNoModule ? pc : pc - object.dlfo_link_map->l_addr);
  // A program whose segments lie apart is described one segment at a time, so the tables are looked up by themselves.
  dl_find_object tables;
  if (object.dlfo_eh_frame != nullptr && _dl_find_object(object.dlfo_eh_frame, &tables) == 0) {
    facts.rule = unwind::find_rule({.begin = static_cast<const std::byte*>(tables.dlfo_map_start),
                                    .end = static_cast<const std::byte*>(tables.dlfo_map_end),
                                    .eh_frame_hdr = static_cast<const std::byte*>(object.dlfo_eh_frame),
                                    .address_of_begin = reinterpret_cast<std::uintptr_t>(tables.dlfo_map_start)},
                                   pc);
  }
  facts_by_pc.store(pc, facts);
  return facts;
}

void announce_module_at(void* address) {
  dl_find_object object;
  if (_dl_find_object(address, &object) != 0) return;
  const ModuleId id = renew_id_of(*object.dlfo_link_map);
  facts_by_pc.clear();  // libc unloads its own plugins past our `dlclose`.
  announce(*object.dlfo_link_map, id);
}

void announce_loaded_modules() {
  // All are named before any is waited for, so that the profiler answers them in one go.
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) id_of(*module);
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    announce(*module, id_of(*module));
  }
}

/// Another library may get the same addresses.
WRAPPER(int, dlclose, (void* handle)) {
  const int result = real_dlclose(handle);
  check_interpreter();
  forget_unloaded_modules();
  forget_unloaded_jit();
  facts_by_pc.clear();
  return result;
}

}  // namespace causal::runtime
