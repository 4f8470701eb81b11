/* Dies of a bad pointer. */
#include <sys/resource.h>

#include "habit.h"

int main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  toil(kUnits);
  dprintf(1, "about to crash\n");
  raise(SIGSEGV);
}
