// stages UNITS: two threads meet after each unit.
#include <pthread.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>

#ifdef WITH_COZ_COUNTERS
#include <dlfcn.h>
#define PROGRESS ++*reinterpret_cast<long* (*)(int, const char*)>(dlsym(RTLD_DEFAULT, "_coz_get_counter"))(1, "unit")
#elif defined(WITHOUT_POINTS)
#define PROGRESS
#else
#include "coz.h"
#define PROGRESS COZ_PROGRESS_NAMED("unit")
#endif

#ifndef NAP
#define NAP 200
#endif

static pthread_barrier_t meeting;
static volatile long finished;

extern "C" [[gnu::noinline]] void heavy() {
  for (int i = 0; i < 2'000'000; ++i) asm volatile("");  // heavy line
}

extern "C" [[gnu::noinline]] void light() {
  for (int i = 0; i < 300'000; ++i) asm volatile("");
}

// a line without code
extern "C" [[gnu::noinline]] void finish_unit() {
  finished = finished + 1;  // finishing line
  PROGRESS;
}

int main(int argc, char** argv) {
  const long units = argc > 1 ? std::atol(argv[1]) : 0;
  pthread_barrier_init(&meeting, nullptr, 2);
  std::thread helper([units] {
    pthread_setname_np(pthread_self(), "helper-1");
    for (long unit = 0; unit < units; ++unit) light(), pthread_barrier_wait(&meeting);  // waiting line
  });
  for (long unit = 0; unit < units; ++unit) {
    heavy();
    usleep(NAP);  // sleeping line
    pthread_barrier_wait(&meeting);
    finish_unit();
  }
  helper.join();
  std::printf("%ld units\n", finished);
}
