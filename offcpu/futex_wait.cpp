#include "offcpu/futex_wait.h"

#include <linux/futex.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string_view>

namespace causal::offcpu {
namespace {

enum FutexArgument { kAddress, kOperation, kExpected, kTimeout };

int operation_of(const BlockedCall& call) { return static_cast<int>(call.arguments[kOperation]) & FUTEX_CMD_MASK; }

template <class Value>
bool read_value(WaitProbe& probe, std::uint64_t address, Value& value) {
  return probe.read(address, std::as_writable_bytes(std::span(&value, 1)));
}

int mutex_owner(const BlockedCall& call, WaitProbe& probe) {
  constexpr std::uint32_t kContended = 2;
  pthread_mutex_t mutex{};
  if (!read_value(probe, call.arguments[kAddress], mutex)) return 0;
  // Robust mutexes and those that pass on priority keep the owner in the futex itself.
  const auto expected = static_cast<std::uint32_t>(call.arguments[kExpected]);
  if (operation_of(call) == FUTEX_LOCK_PI || (expected & FUTEX_WAITERS) != 0) {
    return mutex.__data.__lock & FUTEX_TID_MASK;
  }
  return expected == kContended ? mutex.__data.__owner : 0;
}

/// Readers sleep on one futex of a read-write lock and writers on the next, and the lock is aligned to 8 bytes.
int rwlock_writer(const BlockedCall& call, WaitProbe& probe) {
  pthread_rwlock_t lock{};
  const std::uint64_t address = (call.arguments[kAddress] & ~7ULL) - offsetof(pthread_rwlock_t, __data.__wrphase_futex);
  const bool plausible = read_value(probe, address, lock) && lock.__data.__pad3 == 0 && lock.__data.__pad4 == 0;
  return plausible ? lock.__data.__cur_writer : 0;
}

/// The thread whose descriptor holds the futex, or 0. From glibc 2.43, a join waits on a word there that is no id.
/// The descriptor is known by its empty list of robust mutexes, whose two links point at the second, just after the id.
int thread_around(std::uint64_t futex, WaitProbe& probe) {
  constexpr std::size_t kWord = sizeof(std::uint64_t);
  std::array<std::uint64_t, 128> words{};
  const std::uint64_t start = (futex & ~(kWord - 1)) - sizeof words;
  if (!read_value(probe, start, words)) return 0;
  for (std::size_t head = 2; head < words.size(); ++head) {
    const int tid = static_cast<int>(words[head - 2]);
    if (words[head] == start + head * kWord && words[head - 1] == words[head] && probe.is_thread(tid)) return tid;
  }
  return 0;
}

/// The kernel clears a word of a thread's as the thread ends, and wakes it as a shared futex.
int joined_thread(const BlockedCall& call, WaitProbe& probe) {
  if ((call.arguments[kOperation] & FUTEX_PRIVATE_FLAG) != 0) return 0;
  const auto expected = static_cast<int>(call.arguments[kExpected]);
  if (expected > 2) return probe.is_thread(expected) ? expected : 0;
  return thread_around(call.arguments[kAddress], probe);
}

enum class Primitive { kUnknown, kLock, kCondition, kBarrier };

/// The innermost frame that names a primitive decides. The user's own names mean nothing here.
Primitive primitive_named_in(const StackTable& stacks, StackId stack) {
  constexpr std::size_t kFramesToRead = 10;
  constexpr std::pair<std::string_view, Primitive> kNames[] = {
      {"barrier", Primitive::kBarrier}, {"Barrier", Primitive::kBarrier},    {"cond", Primitive::kCondition},
      {"Cond", Primitive::kCondition},  {"sem_", Primitive::kCondition},     {"mutex", Primitive::kLock},
      {"Mutex", Primitive::kLock},      {"lll_lock", Primitive::kLock},      {"rwlock", Primitive::kLock},
      {"RwLock", Primitive::kLock},     {"GOMP_critical", Primitive::kLock}, {"omp_set_lock", Primitive::kLock}};
  const Stack& frames = stacks.stack(stack);
  for (std::size_t depth = 1; depth <= std::min(frames.size(), kFramesToRead); ++depth) {
    const Frame& frame = stacks.frame(frames[frames.size() - depth]);
    if (frame.in_scope && !frame.file.empty()) break;
    for (const auto& [name, primitive] : kNames) {
      if (frame.function.find(name) != std::string::npos) return primitive;
    }
  }
  return Primitive::kUnknown;
}

}  // namespace

int lock_holder(const BlockedCall& call, WaitProbe& probe) {
  if (const int owner = mutex_owner(call, probe); owner > 0 && probe.is_thread(owner)) return owner;
  const int writer = operation_of(call) == FUTEX_WAIT_BITSET ? rwlock_writer(call, probe) : 0;
  return writer > 0 && probe.is_thread(writer) ? writer : 0;
}

Wait classify_futex(const BlockedCall& call, const StackTable& stacks, StackId stack, WaitProbe& probe) {
  Wait wait{.kind = Activity::kCondition,
            .object = call.arguments[kAddress] & ~7ULL,  // A condition variable alternates between two futexes.
            .has_deadline = call.arguments[kTimeout] != 0};
  const Primitive primitive = primitive_named_in(stacks, stack);
  wait.is_barrier = primitive == Primitive::kBarrier;
  if (primitive == Primitive::kCondition || wait.is_barrier) return wait;

  if (const int joined = primitive == Primitive::kLock ? 0 : joined_thread(call, probe)) {
    wait.kind = Activity::kChild;
    wait.holder = joined;
    return wait;
  }
  wait.holder = lock_holder(call, probe);
  if (wait.holder != 0 || primitive == Primitive::kLock) wait.kind = Activity::kLock;
  return wait;
}

}  // namespace causal::offcpu
