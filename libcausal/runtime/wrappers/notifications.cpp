// The threads that libc starts for SIGEV_THREAD. Ticks go to them alone, never to the thread that awaits libc's timers.
#include "libcausal/runtime/wrappers/notifications.h"

#include <array>
#include <utility>

#include "libcausal/runtime/thread.h"
#include "libcausal/runtime/wrappers/wrapper.h"

namespace causal::runtime {
namespace {

using Callback = void (*)(sigval);

/// A callback may begin after its timer was deleted. So each function keeps an entry for good, and its value is left
/// alone.
constexpr std::size_t kMaxCallbacks = 64;
std::atomic<Callback> callbacks[kMaxCallbacks];

template <std::size_t Index>
void run_callback(sigval value) {
  adopt_thread();
  callbacks[Index].load()(value);
}

constexpr auto kTrampolines = []<std::size_t... Index>(std::index_sequence<Index...>) {
  return std::array<Callback, kMaxCallbacks>{run_callback<Index>...};
}
(std::make_index_sequence<kMaxCallbacks>());

}  // namespace

sigevent* with_profiled_callback(const sigevent* event, sigevent& copy) {
  const bool starts_thread = event != nullptr && event->sigev_notify == SIGEV_THREAD && ensure_started();
  for (std::size_t index = 0; starts_thread && index < kMaxCallbacks; ++index) {
    Callback known = nullptr;
    if (!callbacks[index].compare_exchange_strong(known, event->sigev_notify_function) &&
        known != event->sigev_notify_function)
      continue;
    copy = *event;
    copy.sigev_notify_function = kTrampolines[index];
    return &copy;
  }
  return const_cast<sigevent*>(event);
}

WRAPPER(int, mq_notify, (int queue, const sigevent* event)) {
  sigevent copy;
  return real_mq_notify(queue, with_profiled_callback(event, copy));
}

}  // namespace causal::runtime
