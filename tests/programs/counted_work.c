// counted_work UNITS ROUNDS: each unit is a request with a step of ROUNDS and a step of fixed size.
#include <stdlib.h>

#include "causal.h"

enum { kFixedRounds = 200000 };

static volatile unsigned long sink;

__attribute__((noinline)) static void adjustable_step(long rounds) {
  for (long round = 0; round < rounds; ++round) sink = sink * 31 + 7;  // adjustable
}

__attribute__((noinline)) static void fixed_step(void) {
  for (long round = 0; round < kFixedRounds; ++round) sink = sink * 37 + 5;  // </script><b id="injected">
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const long rounds = atol(argv[2]);
  for (long unit = atol(argv[1]); unit > 0; --unit) {
    CAUSAL_BEGIN("request");
    adjustable_step(rounds);
    fixed_step();
    CAUSAL_END("request");
    CAUSAL_PROGRESS_NAMED("unit");
  }
  return 0;
}
