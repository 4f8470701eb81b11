/* among_spinners HABIT [await]: yields so often that it gets fine ticks, and then has a habit that those could break.
 * With `await` it begins only once they have. */
#define _GNU_SOURCE
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>

#include "habits/habit.h"

static volatile sig_atomic_t handled;

static void work(void) {
  toil(1);
  for (int turn = 0; turn < 50; ++turn) sched_yield();
  toil(1);
}

/* No wrapper sees these calls, and each would fail or be cut short by a signal. */
static void make_bare_calls(void) {
  static char noise[1 << 18];
  const struct timespec nap = {0, 300000};
  const unsigned long no_signals = 0;
  CHECK(syscall(SYS_rt_sigtimedwait, &no_signals, NULL, &nap, sizeof no_signals) == -1 && errno == EAGAIN);
  work();
  CHECK(syscall(SYS_getrandom, noise, sizeof noise, 0) == sizeof noise);
}

static void check_that_all_is_blocked(void) {
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  CHECK(sigismember(&mask, SIGSYS) == 1);
  make_bare_calls();
}

static void on_signal(int number) {
  (void)number;
  handled += syscall(SYS_getppid) > 0;
}

static void handle(int number, int flags) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | flags};
  struct sigaction shown;
  sigfillset(&action.sa_mask);
  CHECK(sigaction(number, &action, &shown) == 0 && shown.sa_handler == SIG_DFL);
  CHECK(sigaction(number, NULL, &shown) == 0 && sigismember(&shown.sa_mask, SIGSYS) == 1);
}

static void start_children(void) {
  pid_t child = fork();
  if (child == 0) work(), _exit(7);
  CHECK(status_of(child) == 7 << 8);
  work();
  CHECK(posix_spawnp(&child, "true", NULL, NULL, (char*[]){"true", NULL}, environ) == 0 && status_of(child) == 0);
  work();
  CHECK(pthread_join(spawn(toiler, 1), NULL) == 0);
}

static void raise_sigsys(void) {
  const int before = handled;
  CHECK(raise(SIGSYS) == 0 && handled == before + 1);
}

/* The runtime takes SIGSYS when it first arms a timer. */
static int has_fine_ticks(void) {
  void* action[4] = {0};
  return syscall(SYS_rt_sigaction, SIGSYS, NULL, action, 8) == 0 && action[0] != NULL;
}

static void await_fine_ticks(void) {
#ifdef __x86_64__
  if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) == 0) {
    while (!has_fine_ticks()) work();
    return;
  }
#endif
  puts("no dispatch");
  exit(0);
}

int main(int argc, char** argv) {
  static char small_stack[8192];
  const struct itimerval often = {{0, 700}, {0, 700}};
  void (*step)(void) = work;
  sigset_t all;
  sigfillset(&all);
  if (argc > 2) await_fine_ticks();
  if (strcmp(argv[1], "dies") == 0) raise(SIGSYS);
  if (strcmp(argv[1], "bare_calls") == 0) step = make_bare_calls;
  if (strcmp(argv[1], "children") == 0) step = start_children;
  if (strcmp(argv[1], "blocked") == 0) pthread_sigmask(SIG_BLOCK, &all, NULL), step = check_that_all_is_blocked;
  if (strcmp(argv[1], "own_sigsys") == 0) handle(SIGSYS, 0), step = raise_sigsys;
  if (strcmp(argv[1], "handlers") == 0) handle(SIGALRM, 0), setitimer(ITIMER_REAL, &often, NULL);
  if (strcmp(argv[1], "small_stack") == 0) {
    sigaltstack(&(stack_t){.ss_sp = small_stack, .ss_size = sizeof small_stack}, NULL);
    handle(SIGALRM, SA_ONSTACK), setitimer(ITIMER_REAL, &often, NULL);
  }
  for (int round = 0; round < 150; ++round) work(), step();
  puts("done");
}
