/* Works inside a handler on a small alternate stack, and expects to have none before it sets one. */
// flags: -D_GNU_SOURCE
#include <sys/mman.h>

#include "habit.h"

static void handle(int number) { toil(number == SIGUSR1 ? 40 : 0); }

int main(void) {
  stack_t before;
  sigaltstack(NULL, &before);
  printf("had one: %d\n", (before.ss_flags & SS_DISABLE) == 0);
  const size_t size = 8192;
  char* const memory = mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(mprotect(memory + size, size, PROT_READ | PROT_WRITE) == 0);
  CHECK(sigaltstack(&(stack_t){.ss_sp = memory + size, .ss_size = size}, NULL) == 0);
  struct sigaction action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR1, &action, NULL);
  toil(kUnits);
  raise(SIGUSR1);
  sigaction(SIGUSR1, NULL, &action);
  printf("mask is empty: %d\n", sigisemptyset(&action.sa_mask));
}
