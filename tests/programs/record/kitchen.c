/* kitchen ORDERS: a waiter hands each order to a cook, and waits for the dish. One order is slow, since the cook has
 * to fetch something, and three porters have nothing to do. */
// flags: -D_GNU_SOURCE
#include <sys/epoll.h>

#include "causal.h"
#include "work.h"

static int orders[2];
static int dishes[2];

FRAME void work_for(double seconds) {
  for (const double end = read_clock(CLOCK_THREAD_CPUTIME_ID) + seconds; read_clock(CLOCK_THREAD_CPUTIME_ID) < end;)
    spin(20000);
}

FRAME void chop(void) { work_for(0.012); /* </script><b id="injected"> */ }

FRAME void fry(void) { work_for(0.008); }

FRAME void fetch_from_cellar(void) { usleep(250000); }

FRAME void take_plate(void) {
  void* volatile plate = malloc(1 << 20);
  free(plate);
}

FRAME void* cook(void* unused) {
  for (int order = 0; read(orders[0], &order, sizeof order) == sizeof order;) {
    if (order == 10) fetch_from_cellar();
    take_plate();
    chop();
    fry();
    if (write(dishes[1], &order, sizeof order) != sizeof order) abort();
  }
  return unused;
}

FRAME void await_dish(int order) {
  if (write(orders[1], &order, sizeof order) != sizeof order || read(dishes[0], &order, sizeof order) <= 0) abort();
}

FRAME void serve(void) { work_for(0.005); }

FRAME void* stand_by(void* unused) {
  struct epoll_event event;
  epoll_wait(epoll_create1(0), &event, 1, -1);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 2 || pipe(orders) != 0 || pipe(dishes) != 0) return 2;
  start("cook", cook);
  for (int porter = 0; porter < 3; ++porter) start("<i>porter", stand_by);
  for (int order = 0; order < atoi(argv[1]); ++order) {
    CAUSAL_BEGIN_ID("order", order + 1);
    await_dish(order);
    CAUSAL_END_ID("order", order + 1);
    serve();
  }
}
