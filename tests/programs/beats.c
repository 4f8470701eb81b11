/* beats descriptor|posix|interval: works on each beat of a periodic timer, and counts the beats against its clock. */
#include <stdint.h>
#include <sys/time.h>
#include <sys/timerfd.h>

#include "habits/habit.h"

enum { kBeats = 150, kMicroseconds = 5000 };

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  sigprocmask(SIG_BLOCK, &alarms, NULL);
  const struct itimerspec beat = {{0, kMicroseconds * 1000L}, {0, kMicroseconds * 1000L}};
  const int descriptor = strcmp(argv[1], "descriptor") == 0 ? timerfd_create(CLOCK_MONOTONIC, 0) : -1;
  timer_t timer = NULL;
  const double began = seconds();
  if (descriptor >= 0) {
    CHECK(timerfd_settime(descriptor, 0, &beat, NULL) == 0);
  } else if (strcmp(argv[1], "posix") == 0) {
    CHECK(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0 && timer_settime(timer, 0, &beat, NULL) == 0);
  } else {
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){{0, kMicroseconds}, {0, kMicroseconds}}, NULL) == 0);
  }
  for (uint64_t beats = 0, more = 1; beats < kBeats; beats += more) {
    int number = 0;
    CHECK(descriptor >= 0 ? read(descriptor, &more, sizeof more) > 0 : sigwait(&alarms, &number) == 0);
    toil(1);
  }
  /* A timer on the real clock would be done in a third of the time. Beats that a busy machine loses only add to it. */
  puts(seconds() - began > 0.9 * kBeats * kMicroseconds / 1e6 ? "in step" : "ahead of the clock");
}
