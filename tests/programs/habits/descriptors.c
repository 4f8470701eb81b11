/* Expects the lowest free descriptor every time, while threads come and go. */
#include "habit.h"

int main(void) {
  closefrom(3);
  for (int round = 0; round < 20; ++round) {
    const pthread_t thread = spawn(toiler, kUnits / 20);
    for (int i = 0; i < 2000; ++i) CHECK(dup(1) == 3 && close(3) == 0);
    pthread_join(thread, NULL);
  }
  puts("lowest every time");
}
