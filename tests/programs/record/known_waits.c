/* known_waits SECONDS [SCALE]: the thread `subject` computes, sleeps, waits for a lock and waits for a pipe, and
 * prints as JSON how long each took by its own clock. SCALE 1 makes a round last about 20 ms. */
// flags: -D_GNU_SOURCE
#include <semaphore.h>

#include "work.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static sem_t take_lock, lock_taken, feed;
static int channel[2];
static double scale = 1, seconds = 1;
static double computing, sleeping, locking, reading, elapsed;

FRAME void hold_lock(void) {
  pthread_mutex_lock(&mutex);
  sem_post(&lock_taken);
  spin(4e6 * scale);
  pthread_mutex_unlock(&mutex);
}

FRAME void* holder(void* unused) {
  while (sem_wait(&take_lock) == 0) hold_lock();
  return unused;
}

FRAME void prepare_byte(void) { usleep(3000 * scale); }

FRAME void* feeder(void* unused) {
  do {
    sem_wait(&feed);
    prepare_byte();
  } while (write(channel[1], "x", 1) == 1);
  return unused;
}

FRAME void compute(void) { spin(7e6 * scale); }
FRAME void take_nap(void) { usleep(4000 * scale); }

FRAME void wait_for_lock(void) {
  sem_post(&take_lock);
  sem_wait(&lock_taken);
  pthread_mutex_lock(&mutex);
  pthread_mutex_unlock(&mutex);
}

FRAME void wait_for_pipe(void) {
  char byte;
  sem_post(&feed);
  if (read(channel[0], &byte, 1) != 1) abort();
}

FRAME double timed(void (*step)(void)) {
  const double begin = now();
  step();
  return now() - begin;
}

FRAME void* subject(void* unused) {
  for (const double begin = now(); (elapsed = now() - begin) < seconds;) {
    computing += timed(compute);
    sleeping += timed(take_nap);
    locking += timed(wait_for_lock);
    reading += timed(wait_for_pipe);
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1) seconds = atof(argv[1]);
  if (argc > 2) scale = atof(argv[2]);
  if (pipe(channel) != 0 || sem_init(&take_lock, 0, 0) || sem_init(&lock_taken, 0, 0) || sem_init(&feed, 0, 0)) abort();
  start("holder", holder);
  start("feeder", feeder);
  const pthread_t thread = start("subject", subject);
  announce();
  pthread_join(thread, NULL);
  printf("{\"compute\": %f, \"take_nap\": %f, \"wait_for_lock\": %f, \"wait_for_pipe\": %f, \"cpu\": %f}\n",
         computing / elapsed, sleeping / elapsed, locking / elapsed, reading / elapsed, used_cpu());
}
