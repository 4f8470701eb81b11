/* Sleeps often on mutexes of every kind, and on conditions, beside a thread that computes. */
// flags: -D_GNU_SOURCE
#include <threads.h>

#include "habit.h"

enum { kRounds = 1000 };

static pthread_mutex_t mutex;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static mtx_t standard_mutex;
static cnd_t standard_changed;
static long turns;

static void check_held(const void* held) { CHECK(((const pthread_mutex_t*)held)->__data.__owner == gettid()); }

static void* take_turns(void* side) {
  const struct timespec far = {time(NULL) + 600, 0};
  for (int round = 0; round < kRounds; ++round) {
    CHECK(pthread_mutex_lock(&mutex) == 0);
    for (check_held(&mutex); turns % 2 != (long)side; check_held(&mutex)) {
      CHECK((side ? pthread_cond_wait(&changed, &mutex) : pthread_cond_timedwait(&changed, &mutex, &far)) == 0);
    }
    ++turns;
    pthread_cond_signal(&changed);
    CHECK(pthread_mutex_unlock(&mutex) == 0);
  }
  return NULL;
}

static void* take_standard_turns(void* side) {
  for (int round = 0; round < kRounds; ++round) {
    CHECK(mtx_lock(&standard_mutex) == thrd_success);
    for (check_held(&standard_mutex); turns % 2 != (long)side; check_held(&standard_mutex)) {
      CHECK(cnd_wait(&standard_changed, &standard_mutex) == thrd_success);
    }
    ++turns;
    CHECK(cnd_signal(&standard_changed) == thrd_success);
    CHECK(mtx_unlock(&standard_mutex) == thrd_success);
  }
  return NULL;
}

static void play(void* (*player)(void*)) {
  const pthread_t other = spawn(player, 1);
  player(NULL);
  pthread_join(other, NULL);
}

static void play_with(int (*set)(pthread_mutexattr_t*, int), int value) {
  pthread_mutexattr_t attributes;
  CHECK(pthread_mutexattr_init(&attributes) == 0 && set(&attributes, value) == 0);
  CHECK(pthread_mutex_init(&mutex, &attributes) == 0);
  play(take_turns);
  CHECK(pthread_mutex_destroy(&mutex) == 0);
}

int main(void) {
  CHECK(mtx_init(&standard_mutex, mtx_plain) == thrd_success && cnd_init(&standard_changed) == thrd_success);
  int is_over = 0;
  const pthread_t computer = spawn(toil_until, (long)&is_over);
  toil(kUnits / 2);
  for (int game = 0; game < 2; ++game) {
    play_with(pthread_mutexattr_settype, PTHREAD_MUTEX_NORMAL);
    play_with(pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
    play_with(pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
    play_with(pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
    play_with(pthread_mutexattr_setprotocol, PTHREAD_PRIO_INHERIT);
    play(take_standard_turns);
  }
  __atomic_store_n(&is_over, 1, __ATOMIC_RELAXED);
  pthread_join(computer, NULL);
  printf("%ld\n", turns);
}
