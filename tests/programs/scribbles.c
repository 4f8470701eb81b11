/* Writes noise all over the profiler's shared memory, as a stray pointer might, and then ends with status 5. */
#include "habits/habit.h"

int main(int argc, char** argv) {
  toil(kUnits);
  FILE* const maps = fopen("/proc/self/maps", "r");
  char line[512];
  unsigned long begin = 0;
  unsigned long end = 0;
  while (fgets(line, sizeof line, maps) != NULL &&
         (strstr(line, "/SYSV") == NULL || sscanf(line, "%lx-%lx", &begin, &end) != 2)) {
  }
  CHECK(begin != 0);
  srandom(argc > 1 ? atoi(argv[1]) : 0);
  for (int round = 0; round < 5; ++round) {
    for (unsigned long at = begin; at < end; at += 1 + random() % 61) *(char*)at = (char)random();
    usleep(30000);
  }
  _Exit(5);
}
