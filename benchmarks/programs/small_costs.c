/* small_costs mutex|entry|point: prints the nanoseconds that one such operation takes, at best of many tries. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "libcausal/include/causal.h"

enum { kTries = 40, kOperations = 200000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile long entries;

__attribute__((noinline)) void entered(void) { entries = entries + 1; }

static double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

/* glibc's mutex is cheaper while a process has one thread. */
static void* rest(void* unused) { return pause() == 0 ? unused : NULL; }

int main(int argc, char** argv) {
  pthread_t thread;
  if (argc < 2 || pthread_create(&thread, NULL, rest, NULL) != 0) return 2;
  double best = 1e9;
  for (int attempt = 0; attempt < kTries; ++attempt) {
    const double began = nanoseconds();
    if (strcmp(argv[1], "mutex") == 0) {
      for (int i = 0; i < kOperations; ++i) pthread_mutex_lock(&mutex), pthread_mutex_unlock(&mutex);
    } else if (strcmp(argv[1], "entry") == 0) {
      for (int i = 0; i < kOperations; ++i) entered();
    } else {
      for (int i = 0; i < kOperations; ++i) CAUSAL_PROGRESS;
    }
    const double each = (nanoseconds() - began) / kOperations;
    if (each < best) best = each;
  }
  printf("%f\n", best);
}
