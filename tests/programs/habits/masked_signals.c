/* Blocks every signal, reads its mask back, and takes signals through a descriptor. */
// flags: -D_GNU_SOURCE
#include <sys/signalfd.h>

#include "habit.h"

int main(void) {
  sigset_t all;
  sigset_t seen;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  const int signals = signalfd(-1, &all, 0);
  pthread_join(spawn(toiler, kUnits), NULL);
  sigprocmask(SIG_BLOCK, NULL, &seen);
  printf("SIGURG blocked: %d\n", sigismember(&seen, SIGURG));
  sigpending(&seen);
  CHECK(sigisemptyset(&seen));
  kill(getpid(), SIGUSR1);
  struct signalfd_siginfo info;
  CHECK(read(signals, &info, sizeof info) == sizeof info);
  printf("got %u\n", info.ssi_signo);
}
