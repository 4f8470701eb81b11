/* One request in ten is slow, for a reason that lies in another thread than the one that waits. */
#include <causal.h>
#include <sys/socket.h>

#include "work.h"

static int ends[2];

FRAME void fetch_cold(void) { usleep(200000); }
FRAME void fetch_warm(void) { usleep(1000); }

static void* backend(void* unused) {
  for (char key; read(ends[1], &key, 1) == 1;) {
    key == 5 ? fetch_cold() : fetch_warm();
    if (write(ends[1], &key, 1) != 1) abort();
  }
  return unused;
}

int main(void) {
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) abort();
  start("backend", backend);
  for (char key = 0; key < 10; ++key) {
    CAUSAL_BEGIN("request");
    if (write(ends[0], &key, 1) != 1 || read(ends[0], &key, 1) != 1) abort();
    CAUSAL_END("request");
  }
}
