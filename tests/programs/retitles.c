// Treats its arguments as servers do: cuts them up, forks, and writes a title over their start.
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
  strtok(argv[argc - 1], ":");
  if (fork() == 0) {
    usleep(30000);
    const char title[] = "db: token=hunter2";
    // The first option's name goes, and its value stays.
    memset(argv[0], 0, argv[2] - argv[0]);
    memcpy(argv[0], title, sizeof title);
    prctl(PR_SET_NAME, title + strlen("db: "));
    usleep(120000);
    return 0;
  }
  wait(NULL);
  return 0;
}
