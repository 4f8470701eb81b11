// A library that works in the private function NAME, which the exported `run_engine` calls.
// flags: -shared -fPIC
#include <time.h>

static __attribute__((noinline)) void NAME(int milliseconds) {
  for (const clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000); clock() < end;) {
    for (int i = 0; i < 100000; ++i) __asm__ volatile("");
  }
}

void run_engine(int milliseconds) {
  NAME(milliseconds);
  __asm__ volatile("");
}
