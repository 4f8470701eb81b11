/* Computes for a second of CPU time where no tick reaches it. */
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

int main(void) {
  const unsigned long all = ~0UL;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  while (clock() < CLOCKS_PER_SEC) {
  }
}
