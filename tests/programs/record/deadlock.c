/* Two threads take two locks in opposite orders, below a frame that only the frame pointer can unwind. */
// flags: -D_GNU_SOURCE
#include <alloca.h>

#include "work.h"

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t both_hold_one;

FRAME void take_both(pthread_mutex_t* one, pthread_mutex_t* other, size_t scratch) {
  void* space = alloca(scratch);
  __asm__ volatile("" : : "r"(space));
  pthread_mutex_lock(one);
  pthread_barrier_wait(&both_hold_one);
  pthread_mutex_lock(other);
}

/* Leaves return addresses behind where `take_both` will have its scratch space. */
FRAME void litter(int depth) {
  if (depth > 0) litter(depth - 1);
}

FRAME void* forwards(void* unused) {
  litter(40);
  take_both(&first, &second, 500);
  return unused;
}

FRAME void* backwards(void* unused) {
  take_both(&second, &first, 500);
  return unused;
}

int main(void) {
  pthread_barrier_init(&both_hold_one, NULL, 3);
  start("forwards", forwards);
  const pthread_t thread = start("backwards", backwards);
  pthread_barrier_wait(&both_hold_one);
  announce();
  pthread_join(thread, NULL);
}
