/* Wakes another process with SIGURG, and reads it from a signalfd, as PostgreSQL does. */
#define _GNU_SOURCE
#include <poll.h>
#include <sys/signalfd.h>

#include "habit.h"

int main(void) {
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  sigprocmask(SIG_BLOCK, &urgent, NULL);
  const pid_t parent = getpid(), child = fork();
  struct pollfd latch = {.fd = signalfd(-1, &urgent, 0), .events = POLLIN};
  for (int turn = 0; turn < kUnits / 2; ++turn) {
    if (child != 0) toil(1), kill(child, SIGURG);
    struct signalfd_siginfo wake;
    do {
      CHECK(poll(&latch, 1, 10000) == 1 && read(latch.fd, &wake, sizeof wake) == sizeof wake);
    } while (wake.ssi_code != SI_USER);
    if (child == 0) toil(1), kill(parent, SIGURG);
  }
  if (child != 0) printf("child %d\n", status_of(child));
}
