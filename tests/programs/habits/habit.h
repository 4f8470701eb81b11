/* Each program here has one habit that a profiler could break. It prints the same every time, and is mostly in `toil`.
 */
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "causal.h"

#define CHECK(condition) ((condition) ? (void)0 : (dprintf(1, "failed: %s\n", #condition), _exit(90)))

/* Enough units for some experiments to run. */
enum { kUnits = 400 };

__attribute__((noinline, unused)) static void toil(long units) {
  while (units-- > 0) {
    /* A chain of multiplications takes about as long on every processor: 20 units outlast a scheduler's tick. */
    unsigned long product = 3;
    for (int turn = 0; turn < 400000; ++turn) {
      product *= product;
      __asm__ volatile("" : "+r"(product));
    }
    CAUSAL_PROGRESS_NAMED("unit");
  }
}

static inline void* toiler(void* units) {
  toil((long)units);
  return units;
}

static inline void* toil_until(void* flag) {
  while (!__atomic_load_n((int*)flag, __ATOMIC_RELAXED)) toil(1);
  return flag;
}

static inline pthread_t spawn(void* (*routine)(void*), long argument) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, (void*)argument) == 0);
  return thread;
}

static inline int status_of(pid_t child) {
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child);
  return status;
}
