/* Does all its work in the destructors of thread-specific keys. */
#include "habit.h"

static pthread_key_t key;

static void flush(void* units) { toil((long)units); }

static void* leave_work(void* units) {
  pthread_setspecific(key, units);
  return NULL;
}

int main(void) {
  pthread_key_create(&key, flush);
  for (int i = 0; i < 4; ++i) pthread_join(spawn(leave_work, kUnits / 4), NULL);
  puts("flushed");
}
