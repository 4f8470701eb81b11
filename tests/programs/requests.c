/* requests COUNT: each request begins on one thread and ends on another. */
#include <sys/socket.h>

#include "habits/habit.h"

static int ends[2];

static void* serve(void* unused) {
  for (long id = 0; read(ends[1], &id, sizeof id) == sizeof id;) {
    toil(1);
    CAUSAL_END_ID("request", id);
    CHECK(write(ends[1], &id, sizeof id) == sizeof id);
  }
  return unused;
}

int main(int argc, char** argv) {
  CHECK(argc > 1 && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
  const pthread_t server = spawn(serve, 0);
  for (long id = 0; id < atol(argv[1]);) {
    CAUSAL_BEGIN_ID("request", ++id);
    CHECK(write(ends[0], &id, sizeof id) == sizeof id && read(ends[0], &id, sizeof id) == sizeof id);
  }
  close(ends[0]);
  pthread_join(server, NULL);
}
