/* Several threads or processes sleep on one mutex, and each takes it once: a wake that is not passed on strands one. */
#include <sys/mman.h>

#include "habit.h"

enum { kSleepers = 3, kRounds = 150 };

static struct {
  pthread_mutex_t mutex;
  pthread_barrier_t barrier;
  long turns;
} * shared;

static int mutex_type;

static void take_turn(void) {
  errno = EDOM;
  CHECK(pthread_mutex_lock(&shared->mutex) == 0 && errno == EDOM);
  if (mutex_type == PTHREAD_MUTEX_ERRORCHECK) CHECK(pthread_mutex_lock(&shared->mutex) == EDEADLK);
  if (mutex_type == PTHREAD_MUTEX_RECURSIVE)
    CHECK(pthread_mutex_lock(&shared->mutex) == 0 && pthread_mutex_unlock(&shared->mutex) == 0);
  ++shared->turns;
  CHECK(pthread_mutex_unlock(&shared->mutex) == 0);
}

static void* queue_up(void* unused) {
  for (int round = 0; round < kRounds; ++round) {
    pthread_barrier_wait(&shared->barrier);
    take_turn();
    pthread_barrier_wait(&shared->barrier);
  }
  return unused;
}

static void hold_them_up(void) {
  for (int round = 0; round < kRounds; ++round) {
    CHECK(pthread_mutex_lock(&shared->mutex) == 0);
    const long turns = shared->turns;
    pthread_barrier_wait(&shared->barrier);
    toil(1);
    CHECK(shared->turns == turns && pthread_mutex_unlock(&shared->mutex) == 0);
    pthread_barrier_wait(&shared->barrier);
  }
}

static void prepare(int type, int sharing) {
  pthread_mutexattr_t attributes;
  CHECK(pthread_mutexattr_init(&attributes) == 0 && pthread_mutexattr_settype(&attributes, type) == 0);
  CHECK(pthread_mutexattr_setpshared(&attributes, sharing) == 0);
  CHECK(pthread_mutex_init(&shared->mutex, &attributes) == 0);
  mutex_type = type;
}

static void play_with_threads(int type) {
  prepare(type, PTHREAD_PROCESS_PRIVATE);
  pthread_t threads[kSleepers];
  for (int i = 0; i < kSleepers; ++i) threads[i] = spawn(queue_up, 0);
  hold_them_up();
  for (int i = 0; i < kSleepers; ++i) pthread_join(threads[i], NULL);
  CHECK(pthread_mutex_destroy(&shared->mutex) == 0);
}

static void play_with_processes(void) {
  prepare(PTHREAD_MUTEX_NORMAL, PTHREAD_PROCESS_SHARED);
  pid_t children[kSleepers];
  for (int i = 0; i < kSleepers; ++i) {
    if ((children[i] = fork()) == 0) _exit(queue_up(NULL) != NULL);
  }
  hold_them_up();
  for (int i = 0; i < kSleepers; ++i) CHECK(status_of(children[i]) == 0);
  CHECK(pthread_mutex_destroy(&shared->mutex) == 0);
}

int main(void) {
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  pthread_barrierattr_t attributes;
  CHECK(shared != MAP_FAILED && pthread_barrierattr_init(&attributes) == 0);
  CHECK(pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED) == 0);
  CHECK(pthread_barrier_init(&shared->barrier, &attributes, kSleepers + 1) == 0);
  toil(kUnits / 2);
  play_with_threads(PTHREAD_MUTEX_NORMAL);
  play_with_threads(PTHREAD_MUTEX_RECURSIVE);
  play_with_threads(PTHREAD_MUTEX_ERRORCHECK);
  play_with_threads(PTHREAD_MUTEX_ADAPTIVE_NP);
  play_with_processes();
  printf("%ld\n", shared->turns);
}
