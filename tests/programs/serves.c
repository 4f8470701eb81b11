/* serves serve|ask: an event loop that takes 2 ms for a request, or its three clients, which think for 4 ms after each
 * reply. The server is just saturated, so halving its time gains only a sixth. */
#include <pthread.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "causal.h"

static const struct sockaddr_un kAddress = {AF_UNIX, "socket"};

static void watch(int set, int descriptor) {
  epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &(struct epoll_event){EPOLLIN, {.fd = descriptor}});
}

static int serve(void) {
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0), set = epoll_create1(0);
  unlink(kAddress.sun_path);
  if (bind(listener, (const struct sockaddr*)&kAddress, sizeof kAddress) != 0 || listen(listener, 8) != 0) return 1;
  watch(set, listener);
  for (struct epoll_event event; epoll_wait(set, &event, 1, -1) == 1;) {
    char byte;
    if (event.data.fd == listener) {
      watch(set, accept(listener, NULL, NULL));
    } else if (read(event.data.fd, &byte, 1) == 1) {
      usleep(2000); /* the request */
      send(event.data.fd, &byte, 1, MSG_NOSIGNAL);
      CAUSAL_PROGRESS_NAMED("reply");
    } else {
      close(event.data.fd);
    }
  }
  return 1;
}

static void* ask(void* unused) {
  for (;; usleep(10000)) {
    const int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    char byte = connect(connection, (const struct sockaddr*)&kAddress, sizeof kAddress) == 0;
    while (byte && send(connection, &byte, 1, MSG_NOSIGNAL) == 1 && read(connection, &byte, 1) == 1) usleep(4000);
    close(connection);
  }
  return unused;
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "serve") == 0) return serve();
  pthread_t client;
  for (int others = 0; others < 2; ++others) pthread_create(&client, NULL, ask, NULL);
  ask(NULL);
}
