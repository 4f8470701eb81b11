// Serves requests for argv[1] seconds. Halfway, `render` begins to take argv[2] times as long.
#include <stdlib.h>
#include <time.h>

#include "causal.h"

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static volatile long sink;

__attribute__((noinline)) static void work(long amount) {
  for (long step = 0; step < amount * 20000; ++step) sink += step;
}

// The addition keeps each call from becoming a jump.
__attribute__((noinline)) static void parse(void) { work(3), ++sink; }
__attribute__((noinline)) static void render(long slowdown) { work(2 * slowdown), ++sink; }
__attribute__((noinline)) static void reply(void) { work(5), ++sink; }

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const double seconds = atof(argv[1]);
  for (const double start = now(); now() < start + seconds;) {
    parse();
    render(now() < start + seconds / 2 ? 1 : atol(argv[2]));
    reply();
    CAUSAL_PROGRESS_NAMED("request");
  }
  return 0;
}
