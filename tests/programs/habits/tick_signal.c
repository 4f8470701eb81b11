/* Uses the very signal that carries the ticks: handles it, blocks it, and waits for it. */
#include "habit.h"

static volatile sig_atomic_t handled;
static void handle(int number) { handled += number == SIGURG; }

int main(void) {
  CHECK(signal(SIGURG, handle) == SIG_DFL);
  toil(kUnits);
  raise(SIGURG);
  printf("handled %d\n", handled);

  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  sigprocmask(SIG_BLOCK, &urgent, NULL);
  raise(SIGURG);
  printf("while blocked %d\n", handled);
  sigprocmask(SIG_UNBLOCK, &urgent, NULL);
  printf("unblocked %d\n", handled);

  int number = 0;
  sigprocmask(SIG_BLOCK, &urgent, NULL);
  kill(getpid(), SIGURG);
  sigwait(&urgent, &number);
  printf("waited for %d, handled %d\n", number, handled);
}
