/* Prints each signal that it gets, with the value of a queued one, until its input ends. With an argument, it first
 * leaves its process group. */
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <unistd.h>

int main(int count, char** arguments) {
  (void)arguments;
  if (count > 1) setpgid(0, 0);
  sigset_t wanted;
  sigfillset(&wanted);
  sigdelset(&wanted, SIGURG);
  sigprocmask(SIG_BLOCK, &wanted, NULL);
  struct pollfd sources[] = {{signalfd(-1, &wanted, 0), POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
  setlinebuf(stdout);
  printf("%d %d\n", getpid(), getppid());
  struct signalfd_siginfo got;
  while (poll(sources, 2, -1) > 0 && sources[0].revents != 0 && read(sources[0].fd, &got, sizeof got) > 0) {
    /* With no reader, each line would bring a SIGPIPE to tell of. */
    if (printf("%u %d\n", got.ssi_signo, got.ssi_code == SI_QUEUE ? got.ssi_int : 0) < 0) return 1;
  }
}
