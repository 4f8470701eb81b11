/* allocations ROUNDS [STEPS]: each round allocates 3 MB in one block and 1 MB in small ones, with STEPS of work for
 * each. Prints the bytes and the seconds. */
// flags: -D_GNU_SOURCE
#include "work.h"

enum { kSmall = 64, kMegabyte = 1000000 };

static void use(void* block) {
  __asm__ volatile("" : : "r"(block) : "memory");
  free(block);
}

FRAME void allocate_large(void) { use(malloc(3 * kMegabyte)); }

FRAME void allocate_small(long steps) {
  for (int count = 0; count < kMegabyte / kSmall; ++count) {
    use(malloc(kSmall));
    spin(steps);
  }
}

int main(int argc, char** argv) {
  const long rounds = argc > 1 ? atol(argv[1]) : 100;
  const double begin = now();
  for (long round = 0; round < rounds; ++round) {
    allocate_large();
    allocate_small(argc > 2 ? atol(argv[2]) : 0);
  }
  printf("%ld %f\n", rounds * 4 * kMegabyte, now() - begin);
}
