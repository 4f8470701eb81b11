/* Has 1,500 threads alive at once, and then 3,000 short ones. */
#include "habit.h"

static pthread_barrier_t everyone;

static void* attend(void* argument) {
  pthread_barrier_wait(&everyone);
  return argument;
}

int main(void) {
  enum { kAlive = 1500 };
  static pthread_t threads[kAlive];
  pthread_barrier_init(&everyone, NULL, kAlive + 1);
  for (int i = 0; i < kAlive; ++i) threads[i] = spawn(attend, 0);
  toil(kUnits / 2);
  attend(NULL);
  for (int i = 0; i < kAlive; ++i) pthread_join(threads[i], NULL);
  for (int i = 0; i < 3000; ++i) pthread_join(spawn(toiler, i % 30 == 0), NULL);
  puts("all joined");
}
