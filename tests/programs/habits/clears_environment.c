/* Replaces itself with no environment, and works after that. */
#include "habit.h"

int main(int argc, char** argv) {
  toil(argc == 1 ? 20 : kUnits);
  if (argc == 1) execle(argv[0], argv[0], "again", NULL, (char*[]){"KEPT=yes", NULL});
  printf("KEPT=%s, PATH is %s\n", getenv("KEPT"), getenv("PATH") == NULL ? "gone" : "back");
}
