#include "libcausal/runtime/runtime.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>

#include <cerrno>
#include <string_view>

#include "libcausal/runtime/command_line.h"
#include "libcausal/runtime/family.h"
#include "libcausal/runtime/loading/deep_binding.h"
#include "libcausal/runtime/loading/go_program.h"
#include "libcausal/runtime/loading/libc_layout.h"
#include "libcausal/runtime/loading/library_bindings.h"
#include "libcausal/runtime/loading/modules.h"
#include "libcausal/runtime/loading/shared_memory.h"
#include "libcausal/runtime/loading/standby_patches.h"
#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/stretching/virtual_timers.h"
#include "libcausal/runtime/thread.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {

Process process;
int (*libc_clock_gettime)(clockid_t, timespec*);

namespace {

void take_process_id() {
  process.pid = static_cast<int>(kernel(SYS_getpid));
  if (process.outer_parent == 0) process.shared->peers.processes.insert(process.pid);
}

AddressRange range_of(const dl_find_object& object) {
  return {reinterpret_cast<std::uintptr_t>(object.dlfo_map_start),
          reinterpret_cast<std::uintptr_t>(object.dlfo_map_end)};
}

void start() {
  libc_clock_gettime =
      reinterpret_cast<decltype(libc_clock_gettime)>(dlvsym(RTLD_NEXT, "clock_gettime", processor::kClockVersion));
  resolve_wrapped_functions();
  dl_find_object own{};
  if (libc_clock_gettime == nullptr || _dl_find_object(&process, &own) != 0) return;
  process.own_code = range_of(own);
  for (const link_map* module = own.dlfo_link_map->l_next; module != nullptr; module = module->l_next) {
    dl_find_object object;
    const bool counts_allocations = std::string_view(module->l_name).ends_with("/libcausal-alloc.so");
    if (counts_allocations && _dl_find_object(module->l_ld, &object) == 0) process.allocation_code = range_of(object);
  }
  if (is_go_program()) return;
  protocol::Shared* const shared = find_shared_memory(own.dlfo_link_map->l_name);
  if (shared == nullptr) return;

  timespec resolution{};
  kernel(SYS_clock_getres, CLOCK_MONOTONIC_COARSE, &resolution);
  process.scheduler_tick = std::max(to_nanos(resolution), kMillisecond);
  process.page_size = getauxval(AT_PAGESZ);
  process.settings = shared->settings;
  process.settings.preload_list[sizeof process.settings.preload_list - 1] = '\0';
  process.shared = shared;
  take_process_id();
  report_arrival();
  find_command_line();
  send_command_line(protocol::LineSource::kExec);
  note_modules_of_start();
  probe_libc_layout();
  if (process.settings.mode != protocol::Mode::kCount) install_tick_handler();
  start_first_thread();
  // A tick makes the kernel start a fork over, which a large one would do for ever.
  pthread_atfork(prepare_for_fork, release_ticks, continue_in_child);
  announce_loaded_modules();
  for (const link_map* module = _r_debug.r_map; module != nullptr; module = module->l_next)
    remember_module_at(module->l_ld);
}

[[gnu::constructor]] void start_at_load() { ensure_started(); }

[[gnu::destructor]] void report_at_exit() { report_process_end(); }

}  // namespace

bool ensure_started() {
  static std::atomic<bool> begun{false};
  if (!begun.load(kRelaxed) && !begun.exchange(true)) {
    const int error = errno;
    start();
    errno = error;
  }
  return process.shared != nullptr;
}

void continue_in_child() {
  const bool is_first_inside = process.outer_parent == 0;
  // A parent in another namespace has no id here.
  if (is_first_inside && kernel(SYS_getppid) == 0) process.outer_parent = process.pid;
  take_process_id();
  if (process.outer_parent != 0 && is_first_inside) report_exec("");
  send_command_line(protocol::LineSource::kFork);
  process.has_started_threads = false;
  forget_all_timers();
  unlock_patches_after_fork();
  restart_thread_after_fork();
  release_ticks();
}

void send(protocol::RecordHeader header, std::span<const std::uint64_t> payload) {
  if (process.outer_parent != 0 && header.kind != protocol::RecordKind::kFamily) return;
  header.pid = process.pid;
  header.words = payload.size();
  const unsigned first = current_core();
  for (unsigned tried = 0; tried < protocol::Shared::kRings; ++tried) {
    if (process.shared->rings[(first + tried) % protocol::Shared::kRings].try_write(header, payload)) return;
  }
  process.shared->losses.records.fetch_add(1, kRelaxed);
}

void await_reading() {
  constexpr Nanos kPollInterval = 100 * kMicrosecond;
  const protocol::ModuleBoard& board = process.shared->modules;
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const std::uint64_t missed = board.readings_begun.load();
  while (board.readings_ended.load() <= missed && !is_abandoned(now())) sleep_for(kPollInterval);
}

/// Every library's start-up code calls this hook of gprof's if it exists. So we start before the first constructor,
/// and hear of each `dlopen` without a wrapper, which would break the search of `$ORIGIN`.
EXPORTED void __gmon_start__() {
  if (ensure_started()) {
    rebind_module_at(__builtin_return_address(0));
    announce_module_at(__builtin_return_address(0));
    remember_module_at(__builtin_return_address(0));
  }
  bind_libraries_at(__builtin_return_address(0));
}

}  // namespace causal::runtime
