/* crowd BUSY IDLE SECONDS: threads that compute, beside a pool that has nothing to do. */
// flags: -D_GNU_SOURCE
#include "work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static double end;

FRAME void* wait_for_work(void* unused) {
  pthread_mutex_lock(&mutex);
  while (pthread_cond_wait(&has_work, &mutex) == 0) continue;
  return unused;
}

FRAME void* crunch(void* unused) {
  while (now() < end) spin(100000);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  pthread_t busy[64];
  for (int count = atoi(argv[2]); count > 0; --count) start("idle", wait_for_work);
  end = now() + atof(argv[3]);
  for (int index = 0; index < atoi(argv[1]); ++index) busy[index] = start("busy", crunch);
  announce();
  for (int index = 0; index < atoi(argv[1]); ++index) pthread_join(busy[index], NULL);
  while (now() < end) usleep(100000);
}
