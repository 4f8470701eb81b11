/* Makes timed waits beside a busy thread. None may be interrupted or end early, and errno is kept. */
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>

#include "habit.h"

static long long microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000LL + time.tv_nsec / 1000;
}

#define LASTS(call)                                                        \
  do {                                                                     \
    const long long began = microseconds();                                \
    errno = EDOM;                                                          \
    CHECK((call) == 0 && errno == EDOM && microseconds() - began >= 2000); \
  } while (0)

int main(void) {
  const pthread_t thread = spawn(toiler, 2 * kUnits);
  const int epoll = epoll_create1(0);
  for (int round = 0; round < 20; ++round) {
    struct epoll_event event;
    struct timeval timeout = {0, 2000};
    LASTS(usleep(2000));
    LASTS(poll(NULL, 0, 2));
    LASTS(epoll_wait(epoll, &event, 1, 2));
    LASTS(select(0, NULL, NULL, NULL, &timeout));
  }
  pthread_join(thread, NULL);
  puts("all lasted");
}
