/* Removes LD_PRELOAD, and works only under a shell that libc starts. */
#include "habit.h"

int main(int argc, char** argv) {
  if (argc > 1) return toil(kUnits / 4), puts(argv[1]), 4;
  unsetenv("LD_PRELOAD"), setenv("SELF", argv[0], 1);
  const int status = system("echo $0 $# \\' '\\'\n\"$SELF\" 'it'\\''s $here' # (");
  char line[99] = "";
  FILE* const output = popen("\"$SELF\" \"a  b\"", "r");
  CHECK(fgets(line, sizeof line, output) != NULL && getenv("LD_PRELOAD") == NULL);
  printf("%d %d %d %s", status, pclose(output), system(NULL), line);
}
