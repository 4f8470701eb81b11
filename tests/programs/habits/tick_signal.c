/* Resets every signal past libc, blocks them all there for a while, and then cancels a thread with the ticks' signal.
 */
#include <sys/syscall.h>

#include "habit.h"

static void* sleeper(void* unused) {
  for (;;) pause();
  return unused;
}

int main(void) {
  const unsigned long by_default[4] = {0}, all = ~0UL, none = 0;
  for (int number = 1; number <= 64; ++number) syscall(SYS_rt_sigaction, number, by_default, NULL, sizeof all);
  toil(kUnits / 4);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
  toil(kUnits / 4);
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none);
  for (int round = 0; round < 2; ++round) {
    const pthread_t thread = spawn(sleeper, 0);
    toil(kUnits / 4);
    void* result = NULL;
    CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
    printf("cancelled: %d\n", result == PTHREAD_CANCELED);
  }
}
