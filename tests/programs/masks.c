/* A quarter of the time each: in the open, in a handler and a fiber that mask all signals, and after a cancellation. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

__attribute__((noinline)) static void use_cpu(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 4; clock() < end;) {
    for (volatile int turn = 0; turn < 100000; ++turn) continue;
  }
}

#define STEP(name, ...)                              \
  __attribute__((noinline)) void name(__VA_ARGS__) { \
    use_cpu();                                       \
    __asm__ volatile("# " #name);                    \
  }

STEP(in_the_open, void)
STEP(in_handler, int number __attribute__((unused)))
STEP(in_fiber, void)
STEP(after_cancellation, void)

static void* sleeper(void* unused) { return pause(), unused; }

int main(void) {
  in_the_open();
  struct sigaction action = {.sa_handler = in_handler};
  memset(&action.sa_mask, 0xff, sizeof action.sa_mask);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);

  static char stack[1 << 16];
  ucontext_t home, fiber;
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  fiber.uc_link = &home;
  fiber.uc_sigmask = action.sa_mask;
  makecontext(&fiber, in_fiber, 0);
  swapcontext(&home, &fiber);

  pthread_t thread;
  pthread_create(&thread, NULL, sleeper, NULL);
  pthread_cancel(thread);
  pthread_join(thread, NULL);
  after_cancellation();
}
