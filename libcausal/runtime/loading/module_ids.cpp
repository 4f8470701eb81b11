#include "libcausal/runtime/loading/module_ids.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/stat.h>

#include <iterator>
#include <string_view>

#include "libcausal/protocol/module_news.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

using protocol::ModuleSighting;

constexpr long kPathSize = decltype(protocol::ModuleBoard::paths)::kNameSize - ModuleSighting::kTextSize;
constexpr char kExecutable[] = "/proc/thread-self/exe";

/// Each is an id above the address of the module's dynamic section, or 0 while it is free.
std::atomic<CodeAddress> entries[protocol::ModuleBoard::kMaxModules];
std::atomic<std::uint32_t> entries_used;

std::uint64_t key_of(const link_map& module) { return offset_of(reinterpret_cast<std::uintptr_t>(module.l_ld)); }

std::span<std::atomic<CodeAddress>> used_entries() { return {entries, entries_used.load()}; }

void remember(const link_map& module, ModuleId id) {
  for (std::uint32_t index = 0; index < std::size(entries); ++index) {
    CodeAddress free = 0;
    if (entries[index].load(kRelaxed) != 0 ||
        !entries[index].compare_exchange_strong(free, code_address(id, key_of(module))))
      continue;
    for (std::uint32_t used = entries_used.load();
         used <= index && !entries_used.compare_exchange_weak(used, index + 1);)
      continue;
    return;
  }
}

/// The kernel then ran the loader as the program, and has loaded no other.
bool was_started_by_loader() { return getauxval(AT_BASE) == 0; }

bool is_running_file(const char* path) {
  struct stat named {};
  struct stat running {};
  return kernel(SYS_newfstatat, AT_FDCWD, path, &named, 0) == 0 &&
         kernel(SYS_newfstatat, AT_FDCWD, kExecutable, &running, 0) == 0 && named.st_dev == running.st_dev &&
         named.st_ino == running.st_ino;
}

/// The loader keeps a path as it was given.
void write_full_path(const char* name, char* path) {
  long length = 0;
  if (name[0] != '/' && kernel(SYS_faccessat, AT_FDCWD, name, F_OK) == 0) {
    length = std::max(0L, kernel(SYS_getcwd, path, kPathSize - 1));
    if (length > 0) path[length - 1] = '/';
  }
  while (*name != '\0' && length + 1 < kPathSize) path[length++] = *name++;
  path[length] = '\0';
}

/// The user knows a program by the link that started it, unless that was a script or is out of reach by now.
void write_program_path(char* path) {
  const auto* const started_as = reinterpret_cast<const char*>(getauxval(AT_EXECFN));
  // From glibc 2.36, the loader puts the name of the program that it was given in place of its own.
  if (is_running_file(started_as) != was_started_by_loader()) return write_full_path(started_as, path);
  const long length = was_started_by_loader() ? 0 : kernel(SYS_readlinkat, AT_FDCWD, kExecutable, path, kPathSize - 1);
  path[std::max(0L, length)] = '\0';
}

[[gnu::noinline]] ModuleId intern_module(const link_map& module) {
  protocol::ModuleBoard& board = process.shared->modules;
  const bool is_program = module.l_name[0] == '\0';
  char text[ModuleSighting::kTextSize + kPathSize];
  char* const path = text + ModuleSighting::kTextSize;
  is_program ? write_program_path(path) : write_full_path(module.l_name, path);
  struct stat file {};
  kernel(SYS_newfstatat, AT_FDCWD, is_program && !was_started_by_loader() ? kExecutable : path, &file, 0);
  ModuleSighting{static_cast<std::uint64_t>(process.pid), key_of(module), protocol::stamp_of(file)}.write(text);
  // The kernel's own library has a bare name and no file, and is the same in every process.
  const bool is_vdso = std::string_view(path).starts_with("linux-vdso");
  const ModuleId id = board.intern(is_vdso ? path : text, is_program, file);
  if (id != kNoModule && board.paths.ready[id - 1].load() != protocol::kModuleHeld) {
    kernel(SYS_futex, &board.paths.added, FUTEX_WAKE, 1);
  }
  return id;
}

}  // namespace

ModuleId id_of(const link_map& module) {
  for (const std::atomic<CodeAddress>& entry : used_entries()) {
    if (const CodeAddress known = entry.load(kRelaxed); offset_of(known) == key_of(module)) return module_of(known);
  }
  const ModuleId id = intern_module(module);
  remember(module, id);
  return id;
}

ModuleId renew_id_of(const link_map& module) {
  for (std::atomic<CodeAddress>& entry : used_entries()) {
    if (offset_of(entry.load(kRelaxed)) == key_of(module)) entry.store(0);
  }
  return id_of(module);
}

void forget_unloaded_modules() {
  for (std::atomic<CodeAddress>& entry : used_entries()) {
    CodeAddress known = entry.load(kRelaxed);
    dl_find_object object;
    const bool is_loaded = _dl_find_object(reinterpret_cast<void*>(offset_of(known)), &object) == 0 &&
                           key_of(*object.dlfo_link_map) == offset_of(known);
    if (!is_loaded) entry.compare_exchange_strong(known, 0);
  }
}

void await_opening(ModuleId id) {
  constexpr Nanos kPollInterval = 50 * kMicrosecond;
  constexpr Nanos kPatience = 200 * kMillisecond;
  // A profiler that was stopped or killed holds the program up only once.
  static std::atomic<ModuleId> unanswered{kNoModule};
  const auto is_held = [](ModuleId module) {
    return module == kNoModule || process.shared->modules.paths.ready[module - 1].load() == protocol::kModuleHeld;
  };
  if (is_held(id) || !is_held(unanswered.load()) || is_abandoned(now())) return;
  for (const Nanos deadline = now() + kPatience; !is_held(id); sleep_for(kPollInterval)) {
    if (now() > deadline) return unanswered.store(id);
  }
}

}  // namespace causal::runtime
