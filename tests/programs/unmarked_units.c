// A program with no progress point: each unit calls a helper many times, and ends in a function that takes no time.
#include <stdlib.h>

static volatile unsigned long sink;

__attribute__((noinline)) static void helper(void) {
  for (int round = 0; round < 100; ++round) sink = sink * 31 + 7;
}

__attribute__((noinline)) static void finish_unit(void) { sink = sink + 1; }

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  for (long unit = atol(argv[1]); unit > 0; --unit) {
    for (int call = 0; call < 5000; ++call) helper();
    finish_unit();
  }
  return 0;
}
