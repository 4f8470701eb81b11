/* Switches between stacks of its own, and unmaps each when done. */
#include <sys/mman.h>
#include <ucontext.h>

#include "habit.h"

static void step(void) { toil(2); }

int main(void) {
  const size_t size = 1 << 16;
  for (int i = 0; i < kUnits / 2; ++i) {
    ucontext_t home;
    ucontext_t away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                              .ss_size = size};
    away.uc_link = &home;
    makecontext(&away, step, 0);
    swapcontext(&home, &away);
    munmap(away.uc_stack.ss_sp, size);
  }
  puts("home");
}
