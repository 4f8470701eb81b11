/* no_tables SECONDS: works in assembly that has no unwind table, and that uses the frame pointer for its own ends. */
// flags: -D_GNU_SOURCE
#include "work.h"

__asm__(
    ".text\n.type mix, @function\nmix:\n"
    "push %rbp; push %rbx; sub $40, %rsp; mov %rdi, %rbp\n"
    "1: dec %rbp; jnz 1b\n"
    "add $40, %rsp; pop %rbx; pop %rbp; ret\n"
    ".size mix, .-mix");
void mix(long rounds);

FRAME void encrypt(void) { mix(1000000); }

/* No instruction shows how this one would return. */
FRAME void serve(double end) {
  while (now() < end) encrypt();
  exit(0);
}

int main(int argc, char** argv) {
  announce();
  serve(now() + atof(argv[argc - 1]));
}
