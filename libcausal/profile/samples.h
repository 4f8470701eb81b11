// Where the time went: threads, their samples, and the requests they served.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/base/units.h"
#include "libcausal/profile/stacks.h"

namespace causal::inline profile {

using ThreadId = std::uint32_t;   ///< An index into `Profile::threads`.
using PointId = std::uint32_t;    ///< An index into `Profile::points`.
using ProcessId = std::uint32_t;  ///< An index into `Profile::processes`.

/// A process, for as long as it has one command line.
struct Process {
  int pid = 0;
  int parent_pid = 0;
  std::vector<std::string> command;  ///< Less whatever looks like a secret.

  friend bool operator==(const Process&, const Process&) = default;
};

struct Thread {
  int pid = 0;
  int tid = 0;
  std::string name;
  std::optional<ProcessId> process;
};

/// What one thread used in the interval that ends at `time`. Intervals add up. Inserted delays are left out.
struct Usage {
  ThreadId thread = 0;
  Nanoseconds time{};
  Nanoseconds user{};
  Nanoseconds kernel{};
  Nanoseconds blocked{};
  Nanoseconds runqueue{};
  Nanoseconds throttled{};  ///< The part of `runqueue` that a cgroup's quota caused.
  std::uint64_t minor_faults = 0;
  std::uint64_t major_faults = 0;
  std::uint64_t voluntary_switches = 0;
  std::uint64_t involuntary_switches = 0;
  std::uint64_t cycles = 0;  ///< Zero where the machine has no counters.
  std::uint64_t instructions = 0;
};

constexpr Nanoseconds cpu_time(const Usage& usage) { return usage.user + usage.kernel; }
constexpr Nanoseconds wall_time(const Usage& usage) { return cpu_time(usage) + usage.blocked + usage.runqueue; }

constexpr Usage& operator+=(Usage& total, const Usage& more) {
  total.user += more.user;
  total.kernel += more.kernel;
  total.blocked += more.blocked;
  total.runqueue += more.runqueue;
  total.throttled += more.throttled;
  total.minor_faults += more.minor_faults;
  total.major_faults += more.major_faults;
  total.voluntary_switches += more.voluntary_switches;
  total.involuntary_switches += more.involuntary_switches;
  total.cycles += more.cycles;
  total.instructions += more.instructions;
  return total;
}

enum class Activity : std::uint8_t {
  kUser,
  kKernel,
  kRunQueue,
  kLock,
  kCondition,
  kDisk,
  kNetwork,
  kPipe,
  kSleep,
  kChild,
  kPageFault,
  kOtherWait,
  kAllocation,
  kInterpreterLock,  ///< Such as Python's GIL.
};
constexpr Activity kLastActivity = Activity::kInterpreterLock;

constexpr bool is_on_cpu(Activity activity) { return activity <= Activity::kKernel; }
constexpr bool is_off_cpu(Activity activity) { return !is_on_cpu(activity) && activity != Activity::kAllocation; }
constexpr bool is_lock(Activity activity) {
  return activity == Activity::kLock || activity == Activity::kInterpreterLock;
}
constexpr bool is_blocked(Activity activity) { return is_off_cpu(activity) && activity != Activity::kRunQueue; }

/// What the holder or waker was doing during a wait.
struct Cause {
  ThreadId thread = 0;
  StackId stack = 0;
  Activity activity = Activity::kUser;

  friend bool operator==(const Cause&, const Cause&) = default;
};

/// The variances that intervals are made from, which add up over samples.
struct Doubt {
  double of_weight = 0;  ///< Had the observations fallen elsewhere by chance.
  double of_ends = 0;    ///< A wait's length is in doubt only at its ends, by the time between two glimpses.
};

struct Sample {
  ThreadId thread = 0;
  StackId stack = 0;
  Activity activity = Activity::kUser;
  Nanoseconds time{};       ///< Since the run began. A wait covers the `weight` that ends here.
  double weight = 0;        ///< Nanoseconds, or bytes for an allocation; in an import, the source's own count.
  std::uint32_t count = 1;  ///< The observations that it stands for.
  std::optional<Cause> cause;
  bool idle = false;        ///< A wait for work to arrive, which holds nothing up.
  bool deadlocked = false;  ///< The chain of causes leads back to this thread.
  bool untraced = false;    ///< A wait in no call that the runtime sees, so that no `Wake` tells of it.
  Doubt summed_doubt;       ///< Zero unless this is a sum of samples. It is not stored.
};

Doubt doubt_of(const Sample& sample);
/// Intervals stay as they would be with the two apart.
void add_to(Sample& sum, const Sample& more);

/// What let a thread go on.
enum class Release : std::uint8_t {
  kUnknown,
  kWaker,      ///< A call of `waker`, or its end.
  kCreator,    ///< The thread or its program is new, and `waker` started it. For the first, `waker_tid` is 0.
  kOutside,    ///< A timer, a disk, or a peer that is not profiled.
  kCollision,  ///< `waker` gave up a lock so soon that nothing which it did earlier held the thread up.
  kExit,       ///< No wait: the thread ends its process here.
};

constexpr bool has_waker(Release release) {
  return release == Release::kWaker || release == Release::kCreator || release == Release::kCollision;
}

/// Where wakes come too fast to be stored, the runtime follows them itself, and tells where they lead. From `from` to
/// `to`, the path behind a wake went through such wakes. Before that it was on thread `tid`.
struct Shortcut {
  int tid = 0;
  Nanoseconds from{};
  Nanoseconds to{};
  // What the path was doing at a random moment of that time.
  int witness_tid = 0;
  Nanoseconds witnessed_at{};
  Activity activity = Activity::kUser;  ///< `kUser`, `kRunQueue`, or a kind of wait.
  bool is_waker_unknown = false;
};

/// The end of one wait, as the thread itself saw it.
struct Wake {
  ThreadId thread = 0;
  StackId stack = 0;
  Activity activity = Activity::kOtherWait;
  Nanoseconds began{};
  Nanoseconds released{};  ///< From here until `ended`, the thread only lacked a core.
  Nanoseconds ended{};
  Release release = Release::kUnknown;
  ThreadId waker = 0;  ///< Means nothing unless `has_waker(release)`.
  // The kernel's ids, since a thread may have several entries, or share one.
  int tid = 0;
  int waker_tid = 0;
  std::optional<Shortcut> shortcut;
};

/// One passage from a begin point to its end point, in time since the run began.
struct Request {
  PointId point = 0;
  ThreadId begin_thread = 0;
  ThreadId end_thread = 0;
  Nanoseconds begin{};
  Nanoseconds end{};
};

}  // namespace causal::profile
