/* What the programs in this folder share. */
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* Keeps a function, and its place on the stack, at any level of optimisation. */
#define FRAME __attribute__((noipa, optimize("no-optimize-sibling-calls"), unused)) static

static inline double read_clock(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline double now(void) { return read_clock(CLOCK_MONOTONIC); }

FRAME void spin(long steps) {
  unsigned long state = 1;
  for (long step = 0; step < steps; ++step) {
    state = state * 6364136223846793005UL + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

/* User plus system time, as getrusage counts it. */
static inline double used_cpu(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

static inline pthread_t start(const char* name, void* (*routine)(void*)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, routine, NULL) != 0) abort();
  pthread_setname_np(thread, name);
  return thread;
}

/* Lets a test attach, also under Yama, and tells it so. */
static inline void announce(void) {
  prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
  puts("ready");
  fflush(stdout);
}
