/* Gives its threads the smallest stacks, and makes blocking calls with little of them left. */
#include "habit.h"

static void* crowd_stack(void* units) {
  volatile char ballast[6000] = {1};
  for (long i = 0; i < (long)units / 4; ++i) toil(4), usleep(200);
  return (void*)(long)ballast[0];
}

int main(void) {
  toil(1), usleep(1); /* Lazy binding needs more stack than the threads have. */
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, PTHREAD_STACK_MIN);
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) CHECK(pthread_create(&threads[i], &small, crowd_stack, (void*)kUnits) == 0);
  for (int i = 0; i < 2; ++i) pthread_join(threads[i], NULL);
  puts("joined");
}
