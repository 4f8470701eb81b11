/* Starts children in every way while another thread runs, and has no child but those. */
#include <spawn.h>

#include "habit.h"

int main(void) {
  const pthread_t thread = spawn(toiler, kUnits);
  char* const command[] = {"sh", "-c", "exit 7", NULL};
  for (int round = 0; round < 5; ++round) {
    pid_t child = fork();
    if (child == 0) toil(10), _exit(3);
    printf("%d ", status_of(child));
    child = vfork(); /* NOLINT(bugprone-unsafe-functions): it is the habit. */
    if (child == 0) execlp("sh", "sh", "-c", "exit 4", NULL), _exit(1);
    printf("%d ", status_of(child));
    CHECK(posix_spawnp(&child, "sh", NULL, NULL, command, NULL) == 0);
    printf("%d\n", status_of(child));
  }
  pthread_join(thread, NULL);
  CHECK(wait(NULL) == -1 && errno == ECHILD);
}
