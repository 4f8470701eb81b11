// Starting and joining threads.
#include <pthread.h>
#include <threads.h>

#include "libcausal/runtime/sampling/tick_signal.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

std::size_t stack_size_of(const pthread_attr_t* attributes) {
  std::size_t size = 0;
  pthread_attr_t defaults;
  if (attributes == nullptr) pthread_attr_init(&defaults);
  pthread_attr_getstacksize(attributes == nullptr ? &defaults : attributes, &size);
  if (attributes == nullptr) pthread_attr_destroy(&defaults);
  return size;
}

using Routine = void* (*)(void*);

std::uint64_t first_site(Routine routine) {
  Thread* const creator = occupy_for_experiment();
  if (creator == nullptr) return 0;
  const std::uint64_t site = protocol::mix(site_of_offspring(*creator), reinterpret_cast<std::uint64_t>(routine));
  creator->vacate();
  return site;
}

/// `create(routine, argument)` returns 0 for success.
template <class Create>
[[gnu::always_inline]] inline int create_thread(const Call& call, const pthread_attr_t* attributes, Routine routine,
                                                void* argument, Create create) {
  if (!ensure_started()) return create(routine, argument);
  void* const prepared = prepare_thread({routine, argument, stack_size_of(attributes), {.site = first_site(routine)}});
  if (prepared == nullptr) return create(routine, argument);
  const int result = around(call, [&] {
    note_creation(prepared);
    return create(run_thread, prepared);
  });
  if (result != 0) abandon_thread(prepared);
  return result;
}

const void* as_object(pthread_t thread) { return reinterpret_cast<const void*>(thread); }

}  // namespace

WRAPPER(int, pthread_create,
        (pthread_t * thread, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument)) {
  return create_thread(CALL(pthread_create), attributes, routine, argument,
                       [=](auto start, void* value) { return real_pthread_create(thread, attributes, start, value); });
}

/// A C11 routine returns an int in the register that a pointer comes back in, so one trampoline serves both.
WRAPPER(int, thrd_create, (thrd_t * thread, void* (*routine)(void*), void* argument)) {
  return create_thread(CALL(thrd_create), nullptr, routine, argument,
                       [=](auto start, void* value) { return real_thrd_create(thread, start, value); });
}

WRAPPER(int, pthread_cancel, (pthread_t thread)) {
  const int result = real_pthread_cancel(thread);
  retake_tick_signal();
  return result;
}

WRAPPER(int, pthread_join, (pthread_t thread, void** result)) {
  return around(CALL(pthread_join, .kind = WaitKind::kChild, .object = as_object(thread)),
                [=] { return real_pthread_join(thread, result); });
}

WRAPPER(int, thrd_join, (thrd_t thread, int* result)) {
  return around(CALL(thrd_join, .kind = WaitKind::kChild, .object = as_object(thread)),
                [=] { return real_thrd_join(thread, result); });
}

WRAPPER(int, pthread_timedjoin_np, (pthread_t thread, void** result, const timespec* deadline)) {
  return around_timed(
      CALL(pthread_timedjoin_np, .kind = WaitKind::kChild, .object = as_object(thread)),
      {deadline, true, CLOCK_REALTIME},
      [=](const timespec* until) { return real_pthread_timedjoin_np(thread, result, until); }, is_etimedout);
}

WRAPPER(int, pthread_clockjoin_np, (pthread_t thread, void** result, clockid_t clock, const timespec* deadline)) {
  return around_timed(
      CALL(pthread_clockjoin_np, .kind = WaitKind::kChild, .object = as_object(thread)), {deadline, true, clock},
      [=](const timespec* until) { return real_pthread_clockjoin_np(thread, result, clock, until); }, is_etimedout);
}

}  // namespace causal::runtime
