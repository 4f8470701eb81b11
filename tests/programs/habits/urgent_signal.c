/* Uses SIGURG in earnest: it must end a read, go to the one thread that wants it, come only inside `ppoll`, and stay
 * blocked and ignored through `exec`. */
#define _GNU_SOURCE
#include <poll.h>

#include "habit.h"

static volatile int taker;
static void take(int number) { taker = number == SIGURG ? gettid() : 0; }

static void* read_until_interrupted(void* unused) {
  int ends[2];
  char byte;
  CHECK(pipe(ends) == 0 && read(ends[0], &byte, 1) == -1 && errno == EINTR && taker == gettid());
  return unused;
}

int main(int argc, char** argv) {
  sigset_t urgent, open;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  toil(kUnits / 2);
  if (argc > 1) {
    sigprocmask(SIG_BLOCK, NULL, &open);
    printf("blocked %d, ignored %d\n", sigismember(&open, SIGURG), signal(SIGURG, SIG_DFL) == SIG_IGN);
    return 0;
  }
  sigaction(SIGURG, &(struct sigaction){.sa_handler = take}, NULL);
  const pthread_t reader = spawn(read_until_interrupted, 0);
  sigprocmask(SIG_BLOCK, &urgent, &open);
  while (pthread_tryjoin_np(reader, NULL) != 0) kill(getpid(), SIGURG), usleep(10000);
  taker = 0;
  CHECK(raise(SIGURG) == 0 && taker == 0);
  CHECK(ppoll(NULL, 0, &(struct timespec){10, 0}, &open) == -1 && taker == gettid());
  signal(SIGURG, SIG_IGN);
  execl(argv[0], argv[0], "again", NULL);
}
