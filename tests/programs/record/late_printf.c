/* Prints more than its buffer holds, after a while, and lives on for another. */
#include <stdio.h>
#include <unistd.h>

int main(void) {
  usleep(300000);
  printf("%16384d", 1);
  usleep(150000);
}
