/* Works only in children that `_Fork` and `clone` make, which run no fork handlers. */
// flags: -D_GNU_SOURCE
#include <sched.h>

#include "habit.h"

static int work(void* status) {
  toil(kUnits / 4);
  return *(int*)status;
}

int main(void) {
  static char stack[16 << 10];
  int status = 3;
  const pid_t child = _Fork();
  if (child == 0) _exit(work(&status));
  printf("%d ", status_of(child));
  pid_t told = 0;
  const pid_t cloned = clone(work, stack + sizeof stack, SIGCHLD | CLONE_PARENT_SETTID, &status, &told);
  CHECK(told == cloned);
  printf("%d\n", status_of(cloned));
  CHECK(clone(work, NULL, SIGCHLD, NULL) == -1 && errno == EINVAL);
}
