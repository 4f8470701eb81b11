/* Returns at once, and leaves the work to a daemon. */
#include "habit.h"

int main(void) {
  CHECK(daemon(0, 1) == 0);
  toil(kUnits);
  puts("the daemon is done");
}
