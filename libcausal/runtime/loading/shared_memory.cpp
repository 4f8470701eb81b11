#include "libcausal/runtime/loading/shared_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "libcausal/protocol/preload_path.h"
#include "libcausal/runtime/loading/child_environment.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {
namespace {

using protocol::MemoryTicket;
using protocol::Shared;

char renewed_path[sizeof protocol::Settings::preload_list];

/// 0 for a program that has hidden /proc from itself.
std::uint64_t pid_namespace() {
  struct stat status {};
  kernel(SYS_newfstatat, AT_FDCWD, "/proc/self/ns/pid", &status, 0);
  return status.st_ino;
}

Shared* attach(long id) {
  shmid_ds status{};
  if (kernel(SYS_shmctl, id, IPC_STAT, &status) != 0 || status.shm_segsz != sizeof(Shared)) return nullptr;
  const long address = kernel(SYS_shmat, id);
  if (address < 0) return nullptr;
  kernel(SYS_madvise, address, sizeof(Shared), MADV_DONTDUMP);
  return reinterpret_cast<Shared*>(address);
}

Shared* join(MemoryTicket ticket) {
  Shared* const shared = attach(ticket.id);
  if (shared == nullptr) return nullptr;
  const protocol::Settings& settings = shared->settings;
  const std::uint64_t own = pid_namespace();
  if (settings.size == sizeof *shared && settings.is_standby == ticket.is_standby &&
      (own == 0 || own == settings.pid_namespace))
    return shared;
  kernel(SYS_shmdt, shared);
  return nullptr;
}

void set_up_standby(Shared& shared) {
  protocol::Settings& settings = shared.settings;
  settings.size = sizeof shared;
  __builtin_memcpy(settings.preload_list, renewed_path, sizeof renewed_path);
  settings.mode = protocol::Mode::kExperiment;
  settings.is_standby = true;
  settings.period = kSecond / protocol::kDefaultSampleHz;
  settings.pid_namespace = pid_namespace();
  struct stat status {};
  for (int stream = 0; stream < 3; ++stream) {
    if (kernel(SYS_fstat, stream, &status) == 0) settings.inherited_pipes[stream] = status.st_ino;
  }
  shared.board.expiry = protocol::ExperimentBoard::kLongAgo;
}

Shared* make_for_standby(std::string_view library, std::size_t place) {
  if (library.size() >= sizeof renewed_path) return nullptr;
  const long id = kernel(SYS_shmget, IPC_PRIVATE, sizeof(Shared), IPC_CREAT | SHM_NORESERVE | 0600);
  if (id < 0) return nullptr;
  Shared* const shared = attach(id);
  kernel(SYS_shmctl, id, IPC_RMID);  // It goes with its last user, and others can attach until then.
  if (shared == nullptr) return nullptr;
  __builtin_memcpy(renewed_path, library.data(), library.size());
  MemoryTicket{static_cast<std::int32_t>(id), true}.spell(renewed_path + place);
  set_up_standby(*shared);
  ChildEnvironment(environ, library, "").overwrite_ours(renewed_path);
  process.preload_path = renewed_path;
  return shared;
}

}  // namespace

Shared* find_shared_memory(const char* library) {
  process.preload_path = library;
  const std::optional<MemoryTicket> ticket = MemoryTicket::read(library);
  if (!ticket) return nullptr;
  Shared* const shared = join(*ticket);
  if (shared != nullptr || !ticket->is_standby) return shared;
  return make_for_standby(library, MemoryTicket::place_in(library).value_or(0));
}

}  // namespace causal::runtime
