/* Does a unit of work on a fixed schedule, and checks that its clock never shows a wake-up as early. */
#include "habits/habit.h"

int main(void) {
  struct timespec due;
  clock_gettime(CLOCK_MONOTONIC, &due);
  for (int beat = 0; beat < 250; ++beat) {
    due.tv_sec += (due.tv_nsec + 4000000) / 1000000000;
    due.tv_nsec = (due.tv_nsec + 4000000) % 1000000000;
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL) == 0);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    CHECK(now.tv_sec > due.tv_sec || (now.tv_sec == due.tv_sec && now.tv_nsec >= due.tv_nsec));
    toil(1 + beat % 2);
  }
}
