// Three clients send requests to one server over ZeroMQ's inproc sockets, and each waits for its reply.
// flags: -lzmq
// packages: libzmq3-dev
#include <zmq.h>

#include <cerrno>

#include "benchmarks/programs/shapes.h"

namespace {

constexpr const char* kEndpoint = "inproc://service";

/// ZeroMQ leaves it to the caller to try again after a signal.
template <class Call>
void complete(Call call) {
  while (call() < 0) {
    if (zmq_errno() != EINTR) std::abort();
  }
}

void send_message(void* socket) {
  const long message = 0;
  complete([&] { return zmq_send(socket, &message, sizeof message, 0); });
}

void receive_message(void* socket) {
  long message = 0;
  complete([&] { return zmq_recv(socket, &message, sizeof message, 0); });
}

void start() {
  void* const context = zmq_ctx_new();
  zmq_ctx_set(context, ZMQ_IO_THREADS, 0);  // Only sockets on a network need them.
  void* const server = zmq_socket(context, ZMQ_REP);
  complete([=] { return zmq_bind(server, kEndpoint); });
  shapes::keep_doing([server] {
    receive_message(server);
    SPIN(serve, 160);
    send_message(server);
  });
  for (int clients = 0; clients < 3; ++clients) {
    void* const client = zmq_socket(context, ZMQ_REQ);
    complete([=] { return zmq_connect(client, kEndpoint); });
    shapes::keep_doing([client] {
      SPIN(prepare, 70);
      send_message(client);
      receive_message(client);
      shapes::unit_done();
    });
  }
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
