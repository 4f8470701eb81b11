// Has default options of its own for AddressSanitizer, and with an argument reads past the end of a block.
// flags: -fsanitize=address
#include <stdio.h>
#include <stdlib.h>

const char* __asan_default_options(void) { return "detect_leaks=0:exitcode=42"; }

int main(int count, char** words) {
  volatile char* block = calloc(1, 1);
  (void)words;
  printf("%d %s\n", block[count - 1], getenv("ASAN_OPTIONS") == NULL ? "unset" : "set");
}
