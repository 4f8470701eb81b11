// What the runtime tells of the programs and children that a process starts, so that those without it are noticed.
#pragma once

#include <sys/resource.h>

#include <cstdint>

#include "libcausal/protocol/time.h"

namespace causal::protocol {

/// What may keep the runtime from sampling a process or a thread.
enum class Obstacle : std::uint8_t {
  kNone,
  kOtherUser,
  kOtherRoot,
  kPidNamespace,
  kIpcNamespace,
  kNoPreload,
  kMemoryLimit,  ///< A suspicion only: most limits leave room.
  kNoTimer,
};

/// The payload of a `kFamily` record, whose `value` is a process id, or 0 where the sender does not know it.
struct FamilyNews {
  enum class Event : std::uint8_t {
    kLaunch,        ///< The process is about to run `program`, and has used `cpu` so far.
    kFailedLaunch,  ///< It goes on as it was.
    kArrival,       ///< The runtime has started in it.
    kReaped,        ///< The sender has waited for it. It used `cpu`, with the children that it waited for.
    kUntimed,       ///< The record's thread gets no ticks.
  };

  Event event;
  Obstacle obstacle;
  std::int32_t parent;
  Nanos cpu;
  char program[240];
};

constexpr Nanos cpu_time_of(const rusage& usage) {
  return (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * kSecond +
         (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * kMicrosecond;
}

}  // namespace causal::protocol
