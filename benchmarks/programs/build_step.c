// build_step NAME MILLISECONDS: a step of a build, with about that much fixed work.
#include <stdlib.h>

static volatile unsigned long sink;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  unsigned long state = 1;
  for (long left = (long)(atof(argv[2]) * 400000); left > 0; --left) {
    state = state * 6364136223846793005UL + 1;
    state ^= state >> 13;
  }
  sink = state;
  return 0;
}
