#include "libcausal/process/shared_memory.h"

#include <sys/shm.h>
#include <sys/stat.h>

#include <cstring>

#include "libcausal/base/clock.h"
#include "libcausal/base/error.h"

namespace causal::process {

SharedMemory::SharedMemory() : id_(shmget(IPC_PRIVATE, sizeof(protocol::Shared), IPC_CREAT | SHM_NORESERVE | 0600)) {
  void* const address = id_ < 0 ? nullptr : shmat(id_, nullptr, 0);
  const int error = errno;
  // Linux lets processes attach to a removed segment for as long as one is attached.
  if (id_ >= 0) shmctl(id_, IPC_RMID, nullptr);
  if (id_ < 0 || reinterpret_cast<std::intptr_t>(address) == -1) {
    throw Error("cannot create " + std::to_string(sizeof(protocol::Shared) >> 20) + " MB of shared memory: " +
                std::strerror(error) + ".\n  Check kernel.shmmax, kernel.shmall and `ulimit -v`.");
  }
  shared_ = static_cast<protocol::Shared*>(address);
}

SharedMemory::SharedMemory(int id) : id_(id), shared_(static_cast<protocol::Shared*>(shmat(id, nullptr, 0))) {
  if (reinterpret_cast<std::intptr_t>(shared_) == -1)
    throw Error(std::string("cannot reach the program's shared memory: ") + std::strerror(errno) + ".");
}

SharedMemory::~SharedMemory() { shmdt(shared_); }

protocol::Settings settings_for(protocol::Mode mode) {
  protocol::Settings settings{.size = sizeof(protocol::Shared), .mode = mode};
  struct stat status {};
  for (int stream = 0; stream < 3; ++stream) {
    if (fstat(stream, &status) == 0) settings.inherited_pipes[stream] = status.st_ino;
  }
  if (stat("/proc/self/ns/pid", &status) == 0) settings.pid_namespace = status.st_ino;
  timespec raw{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &raw);
  settings.raw_clock_offset = raw.tv_sec * protocol::kSecond + raw.tv_nsec - monotonic_now().count();
  return settings;
}

}  // namespace causal::process
