/* Signals its own process group. */
#include "habit.h"

static volatile sig_atomic_t handled;

static void count(int number) { handled = handled + (number > 0); }

int main(void) {
  const int numbers[] = {SIGTERM, SIGTERM, SIGUSR1, SIGALRM, SIGRTMIN};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    signal(numbers[i], count);
    CHECK(kill(0, numbers[i]) == 0);
    toil(kUnits / 4);
  }
  printf("%d\n", handled);
}
