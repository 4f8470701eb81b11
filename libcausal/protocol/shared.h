// The memory that the profiler shares with every process of the program. All zeros is its first state.
// The program can write to all of it, so the profiler checks whatever it reads here.
#pragma once

#include <sys/stat.h>

#include <csignal>

#include "libcausal/protocol/entry_patch.h"
#include "libcausal/protocol/experiment.h"
#include "libcausal/protocol/function_searches.h"
#include "libcausal/protocol/name_table.h"
#include "libcausal/protocol/points.h"
#include "libcausal/protocol/ring.h"
#include "libcausal/protocol/script_table.h"
#include "libcausal/protocol/share_table.h"
#include "libcausal/protocol/thread_slot.h"
#include "libcausal/protocol/wake_board.h"

namespace causal::protocol {

/// glibc keeps this signal for cancelling threads. Its functions let no program handle it, block it or wait for it, so
/// ticks take nothing from a program, and reach it whatever it masks.
constexpr int kTickSignal = 32;

/// Prime, so that sampling does not fall in step with the program's own timers.
constexpr int kDefaultSampleHz = 997;

enum class Mode : std::uint8_t {
  kCount,  ///< Progress points alone.
  kRecord,
  kExperiment,
};

/// Fixed before the program starts.
struct Settings {
  std::uint64_t size;       ///< Of `Shared`, to tell a runtime of another version.
  char preload_list[1024];  ///< For programs that are started with another environment.
  Mode mode;
  bool is_standby;  ///< Profilers come and go while the program runs.
  bool virtual_clock;
  bool has_patches;  ///< A process must wait for `ModuleBoard::answered` before it runs a module's code.
  Nanos period;
  Nanos raw_clock_offset;  ///< From the monotonic clock to the raw one, at the start.
  std::int64_t bytes_per_allocation_sample;
  std::uint64_t inherited_pipes[3];  ///< Inodes of the standard streams, whose other ends are not profiled.
  std::uint64_t pid_namespace;       ///< Its inode. A process in another one has ids that the profiler cannot use.
};

enum ModuleTag : std::uint8_t { kLibrary, kProgram };

/// A module's id is its index plus one.
struct ModuleBoard {
  static constexpr std::uint32_t kMaxModules = 4096;
  static constexpr std::uint32_t kMaxPatches = 256;

  struct Patch {
    ModuleId module;
    std::uint32_t point;
    EntryPatch entry;
  };

  NameTable<kMaxModules, 1024> paths;
  std::atomic<bool> answered[kMaxModules];
  /// Every process must then wait until the profiler has read its `kMapping` record, and set the breakpoints.
  std::atomic<bool> has_breakpoints[kMaxModules];
  /// The profiler's readings of the rings.
  std::atomic<std::uint64_t> readings_begun;
  std::atomic<std::uint64_t> readings_ended;
  std::atomic<std::uint32_t> patch_count;
  Patch patches[kMaxPatches];
  ScriptTable scripts;

  /// A file is one module under any path, and another once it is rebuilt. `kNoModule` if there is no room.
  ModuleId intern(const char* path, bool is_program, const struct stat& file) {
    const std::uint64_t changed = file.st_mtim.tv_sec * kSecond + file.st_mtim.tv_nsec;
    const std::uint64_t identity = file.st_ino == 0 ? 0 : mix(mix(mix(file.st_dev, 1), file.st_ino), changed);
    const std::uint32_t index = paths.intern(path, is_program ? kProgram : kLibrary, identity);
    return index == kMaxModules ? kNoModule : index + 1;
  }
};

/// For experiments: the last call that may have woken a thread waiting on some object.
struct alignas(64) Wake {
  std::atomic<Nanos> time;
  std::atomic<std::int32_t> tid;
};

/// When a thread last began a call on one core; `kNever` while one runs there.
struct alignas(64) Core {
  std::atomic<Nanos> left_at;
};

template <std::uint32_t Limit>
struct NumberSet {
  std::atomic<std::uint64_t> bits[Limit / 64];

  void insert(std::uint32_t number) { bits[number % Limit / 64].fetch_or(1ULL << (number % 64), kRelaxed); }
  template <class Predicate>
  void keep_if(Predicate is_kept) {
    for (std::uint32_t number = 0; number < Limit; ++number) {
      if (contains(number) && !is_kept(number)) bits[number / 64].fetch_and(~(1ULL << (number % 64)), kRelaxed);
    }
  }
  [[nodiscard]] bool contains(std::uint32_t number) const {
    return ((bits[number % Limit / 64].load(kRelaxed) >> (number % 64)) & 1) != 0;
  }
};

/// Tells which sockets have their other end in the profile.
struct PeerBoard {
  NumberSet<1 << 22> processes;  ///< The kernel's PID_MAX_LIMIT.
  NumberSet<1 << 16> own_ports;
  NumberSet<1 << 16> client_ports;  ///< Where accepted local connections came from.
  std::atomic<std::uint8_t> has_outside_clients;
};

struct Losses {
  std::atomic<std::uint64_t> records;
  std::atomic<std::uint64_t> threads;  ///< Not sampled, for want of a slot, memory or a timer.
  std::atomic<std::uint64_t> points;
  std::atomic<std::uint8_t> fine_ticks;  ///< Some thread could not have them.
};

struct Shared {
  static constexpr std::uint32_t kMaxThreads = 1 << 14;
  static constexpr std::uint32_t kRings = 64;
  static constexpr std::uint32_t kWakes = 1 << 14;
  static constexpr std::uint32_t kCores = 1 << 13;  ///< The most that a kernel can be built for.

  Settings settings;
  std::atomic<std::int32_t> profiler;   ///< Under standby, the process that has the program to itself; 0 for none.
  std::atomic<std::uint32_t> visitors;  ///< How many profilers have come to it.
  Losses losses;
  CommonShares shares;
  ExperimentBoard board;
  PointBoard points;
  ModuleBoard modules;
  SearchBoard searches;
  PeerBoard peers;
  Wake wakes[kWakes];
  WakeBoard wake_board;
  Core cores[kCores];
  std::atomic<std::uint32_t> next_slot;
  ThreadSlot slots[kMaxThreads];
  Ring rings[kRings];
};

}  // namespace causal::protocol
