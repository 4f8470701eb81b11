#include "libcausal/runtime/stretching/unlock_for_pause.h"

#include <iterator>

#include "libcausal/runtime/loading/libc_layout.h"
#include "libcausal/runtime/stretching/wakes.h"

namespace causal::runtime {
namespace {

constexpr std::uint8_t kAttempted = 1;
constexpr std::uint8_t kUnlockedForPause = 2;

/// Mutexes that share a mark are only unlocked less often.
std::atomic<std::uint8_t> marks[4096];

std::atomic<std::uint8_t>& mark_of(const void* mutex) {
  return marks[protocol::mix(0, reinterpret_cast<std::uintptr_t>(mutex)) % std::size(marks)];
}

}  // namespace

void note_attempt(const void* mutex) {
  // Whoever has unlocked it may have been lost in a `fork`.
  constexpr int kMostNaps = 1000;
  std::atomic<std::uint8_t>& mark = mark_of(mutex);
  if (mark.load(std::memory_order_acquire) == kAttempted) return;
  for (int naps = 0; (mark.fetch_or(kAttempted) & kUnlockedForPause) != 0 && naps < kMostNaps; ++naps)
    sleep_for(100 * kMicrosecond);
  mark.store(kAttempted);
}

bool begin_unlock_for_pause(Thread& thread, const pthread_mutex_t* mutex) {
  // Less is not worth the system call of an unlock.
  constexpr Nanos kLeastDebt = 2 * kMicrosecond;
  // glibc's bits for mutexes that are robust, have priorities, or serve other processes, whose attempts we do not see.
  constexpr int kSpecialKinds = 16 | 32 | 64 | 128;
  std::atomic<std::uint8_t>& mark = mark_of(mutex);
  if (!libc_layout.knows_mutex || (mutex->__data.__kind & kSpecialKinds) != 0 || mark.load(kRelaxed) != 0) return false;
  if (occupy_for_experiment() == nullptr) return false;
  std::uint8_t unmarked = 0;
  const bool unlocks = debt_in_call(thread) >= kLeastDebt && mark.compare_exchange_strong(unmarked, kUnlockedForPause);
  if (unlocks) stamp_wake_of(thread, mutex, now());
  thread.vacate();
  return unlocks;
}

void end_unlock_for_pause(const pthread_mutex_t* mutex) { mark_of(mutex).fetch_and(kAttempted); }

}  // namespace causal::runtime
