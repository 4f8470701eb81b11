/* slower_halfway SECONDS: a server whose `parse_request` takes five times as long in the second half. */
// flags: -D_GNU_SOURCE
#include "work.h"

#define STAGE(name)                                                       \
  FRAME void name(long steps) {                                           \
    for (volatile long step = 0; step < steps; step = step + 1) continue; \
  }
STAGE(parse_request)
STAGE(look_up)
STAGE(send_reply)

int main(int argc, char** argv) {
  const double seconds = argc > 1 ? atof(argv[1]) : 2;
  announce();
  for (const double begin = now(); now() - begin < seconds; usleep(1000)) {
    parse_request(now() - begin < seconds / 2 ? 200000 : 1000000);
    look_up(400000);
    send_reply(200000);
  }
}
