/* Leaves a blocking call by siglongjmp from a handler, as old timeouts do. */
#include <setjmp.h>

#include "habit.h"

static sigjmp_buf escape;
static void jump(int number) { siglongjmp(escape, number); }

int main(void) {
  int ends[2];
  CHECK(pipe(ends) == 0);
  signal(SIGALRM, jump);
  for (volatile int round = 0; round < 10; ++round) {
    char byte;
    if (sigsetjmp(escape, 1) == 0) {
      ualarm(1000, 0);
      CHECK(read(ends[0], &byte, 1) == 1);
    }
    toil(kUnits / 10);
  }
  puts("escaped");
}
