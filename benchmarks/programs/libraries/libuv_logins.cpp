// An event loop parses logins and leaves the hashing of their passwords to libuv's thread pool.
// flags: -luv
// packages: libuv1-dev
#include <uv.h>

#include <array>

#include "benchmarks/programs/shapes.h"

namespace {

void accept_login(uv_work_t* login);

void hash_password(uv_work_t* /*login*/) {
  // Too slow for the loop, where it would hold up every other client.
  SPIN(hash, 220);
}

void answer(uv_work_t* login, int /*status*/) {
  shapes::unit_done();
  accept_login(login);
}

void accept_login(uv_work_t* login) {
  SPIN(parse, 60);
  uv_queue_work(uv_default_loop(), login, hash_password, answer);
}

void start() {
  setenv("UV_THREADPOOL_SIZE", "3", /*replace=*/1);  // libuv has no call for it.
  std::thread([] {
    std::array<uv_work_t, 8> logins{};
    for (uv_work_t& login : logins) accept_login(&login);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
  }).detach();
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
