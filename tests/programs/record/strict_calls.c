/* Makes the calls that a stop can break off, until its input ends, and fails if one returns early. */
// flags: -D_GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>

#include "work.h"

static int channel[2];

static void require(int holds, const char* what) {
  if (holds) return;
  perror(what);
  _exit(1);
}

FRAME void* event_loop(void* unused) {
  struct epoll_event event;
  for (const int events = epoll_create1(0);;) {
    spin(500000);
    require(epoll_wait(events, &event, 1, 1) == 0, "epoll_wait");
  }
  return unused;
}

FRAME void* signal_loop(void* unused) {
  sigset_t none;
  sigemptyset(&none);
  for (const struct timespec brief = {0, 20000};;) {
    spin(50000);
    require(sigtimedwait(&none, NULL, &brief) < 0 && errno == EAGAIN, "sigtimedwait");
  }
  return unused;
}

FRAME void* read_zeros(void* unused) {
  static char zeros[4 << 20];
  for (const int source = open("/dev/zero", O_RDONLY);; usleep(500)) {
    require(read(source, zeros, sizeof zeros) == sizeof zeros, "read");
  }
  return unused;
}

FRAME void* write_much(void* unused) {
  static char block[256 << 10];
  for (;; spin(50000)) require(write(channel[1], block, sizeof block) == sizeof block, "write");
  return unused;
}

FRAME void* drain(void* unused) {
  static char block[64 << 10];
  for (;; usleep(100)) require(read(channel[0], block, sizeof block) > 0, "drain");
  return unused;
}

int main(void) {
  require(pipe(channel) == 0, "pipe");
  start("events", event_loop);
  start("signals", signal_loop);
  start("zeros", read_zeros);
  start("writer", write_much);
  start("drain", drain);
  announce();
  while (getchar() != EOF) continue;
}
