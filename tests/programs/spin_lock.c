/* Two threads spend most of their time in or at one lock. */
#include <stdatomic.h>

#include "habits/habit.h"

#ifdef WITH_PTHREAD_LOCK
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void take(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }
#else
static atomic_flag lock = ATOMIC_FLAG_INIT;
static void take(void) {
  while (atomic_flag_test_and_set(&lock)) {
  }
}
static void release(void) { atomic_flag_clear(&lock); }
#endif

static void* work(void* unused) {
  for (;;) {
    toil(1);
    take();
    toil(3);
    release();
  }
  return unused;
}

int main(void) {
  spawn(work, 0);
  work(NULL);
}
