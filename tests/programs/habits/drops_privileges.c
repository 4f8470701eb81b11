/* Becomes another user, if it may, and then starts a shell. */
#include "habit.h"

int main(void) {
  enum { kNobody = 65534 };
  toil(kUnits);
  const int stays = setuid(kNobody);
  (void)stays;
  FILE* const shell = popen("/bin/echo hello 2>&1", "r");
  for (int letter = 0; (letter = getc(shell)) != EOF;) putchar(letter);
  CHECK(pclose(shell) == 0);
  fflush(stdout);
  CHECK(system("/bin/echo again 2>&1") == 0);
}
