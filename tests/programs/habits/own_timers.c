/* Has a profiling timer and a real-time signal timer of its own. */
#include <sys/time.h>

#include "habit.h"

static volatile sig_atomic_t seen[NSIG];
static void note(int number) { seen[number] = 1; }

int main(void) {
  signal(SIGPROF, note);
  signal(SIGRTMIN, note);
  toil(kUnits / 2);
  printf("before: %d %d\n", seen[SIGPROF], seen[SIGRTMIN]);
  timer_t timer;
  CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN},
                     &timer) == 0);
  timer_settime(timer, 0, &(struct itimerspec){{0, 300000}, {0, 300000}}, NULL);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  toil(kUnits / 2);
  printf("after: %d %d\n", seen[SIGPROF], seen[SIGRTMIN]);
}
