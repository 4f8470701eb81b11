#include "libcausal/runtime/loading/modules.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <string_view>

#include "libcausal/runtime/loading/entry_patches.h"
#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/shared_cache.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

using Paths = decltype(protocol::ModuleBoard::paths);

SharedCache<ModuleId, 1024> ids_by_link_map;
SharedCache<CodeFacts, 8192> facts_by_pc;

constexpr char kExecutable[] = "/proc/thread-self/exe";

/// The user knows a program by the link that started it. Empty if that was a script, or is out of reach by now.
const char* name_as_started() {
  const auto* const name = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  struct stat named {};
  struct stat running {};
  const bool is_same = kernel(SYS_newfstatat, AT_FDCWD, name, &named, 0) == 0 &&
                       kernel(SYS_newfstatat, AT_FDCWD, kExecutable, &running, 0) == 0 &&
                       named.st_dev == running.st_dev && named.st_ino == running.st_ino;
  // These mean another file to the profiler.
  return is_same && !std::string_view(name).starts_with("/proc/") && !std::string_view(name).starts_with("/dev/") ? name
                                                                                                                  : "";
}

/// The loader keeps a path as it was given. The kernel's own libraries have a bare name and no file.
void write_full_path(const char* name, char (&path)[Paths::kNameSize]) {
  long length = 0;
  if (name[0] == '\0') name = name_as_started();
  if (name[0] == '\0') {
    length = std::max(0L, kernel(SYS_readlinkat, AT_FDCWD, kExecutable, path, sizeof path - 1));
  } else if (name[0] != '/' && kernel(SYS_faccessat, AT_FDCWD, name, F_OK) == 0) {
    length = std::max(0L, kernel(SYS_getcwd, path, sizeof path - 1));
    if (length > 0) path[length - 1] = '/';
  }
  while (*name != '\0' && length + 1 < Paths::kNameSize) path[length++] = *name++;
  path[length] = '\0';
}

[[gnu::noinline]] ModuleId intern_module(const link_map& module) {
  char path[Paths::kNameSize];
  write_full_path(module.l_name, path);
  struct stat file {};
  kernel(SYS_newfstatat, AT_FDCWD, path, &file, 0);
  return process.shared->modules.intern(path, module.l_name[0] == '\0', file);
}

ModuleId id_of(const link_map& module) {
  const std::uint64_t key = protocol::mix(reinterpret_cast<std::uintptr_t>(&module), module.l_addr);
  ModuleId id = kNoModule;
  if (!ids_by_link_map.find(key, id)) ids_by_link_map.store(key, id = intern_module(module));
  return id;
}

void await_answer(ModuleId id) {
  constexpr Nanos kPollInterval = 100 * kMicrosecond;
  const protocol::ModuleBoard& board = process.shared->modules;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const std::uint64_t missed_reading = board.readings_begun.load();
  const auto is_answered = [&] {
    return board.answered[id - 1].load() &&
           (!board.has_breakpoints[id - 1].load() || board.readings_ended.load() > missed_reading);
  };
  while (!is_answered() && !is_abandoned(now())) sleep_for(kPollInterval);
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
  const ModuleId id = id_of(*object.dlfo_link_map);
  if (id == kNoModule || !process.settings.has_patches) return;
  const std::uint64_t bias = object.dlfo_link_map->l_addr;
  send_struct({.kind = protocol::RecordKind::kMapping, .time = now(), .value = id}, bias);
  await_answer(id);
  apply_entry_patches(id, bias);
}

void announce_loaded_modules() {
  // All are named before any is waited for, so that the profiler answers them in one go.
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) id_of(*module);
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next) {
    announce_module_at(module->l_ld);
  }
}

/// Another library may get the same addresses.
WRAPPER(int, dlclose, (void* handle)) {
  const int result = real_dlclose(handle);
  ids_by_link_map.clear();
  facts_by_pc.clear();
  return result;
}

}  // namespace causal::runtime
