/* Takes a failed `trylock` as proof that the holder is doing the work, and so only waits for it. */
#include <semaphore.h>
#include <stdatomic.h>

#include "habit.h"

enum { kRounds = 1500 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t asked;
static atomic_int done;

static void* work(void* unused) {
  for (int round = 1; round <= kRounds; ++round) {
    sem_wait(&asked);
    pthread_mutex_lock(&mutex);
    done = round;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

int main(void) {
  CHECK(sem_init(&asked, 0, 0) == 0);
  const pthread_t worker = spawn(work, 0);
  int is_over = 0;
  const pthread_t computer = spawn(toil_until, (long)&is_over);
  toil(kUnits / 2);
  for (int round = 1; round <= kRounds; ++round) {
    pthread_mutex_lock(&mutex);
    sem_post(&asked);
    usleep(50);
    pthread_mutex_unlock(&mutex);
    while (done != round) {
      if (pthread_mutex_trylock(&mutex) == EBUSY) {
        pthread_mutex_lock(&mutex);
        CHECK(done == round);
      }
      pthread_mutex_unlock(&mutex);
      sched_yield();
    }
  }
  __atomic_store_n(&is_over, 1, __ATOMIC_RELAXED);
  pthread_join(worker, NULL);
  pthread_join(computer, NULL);
  printf("%d\n", done);
}
