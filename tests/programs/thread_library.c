// flags: -shared -fPIC
#include <pthread.h>

void run_in_thread(void* (*routine)(void*), void* argument) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, routine, argument) == 0) pthread_join(thread, NULL);
}
