// An updater replaces a routing table, and waits out one of liburcu's grace periods before it frees the old one.
// flags: -lurcu-memb -lurcu-common
// packages: liburcu-dev
#include <urcu/urcu-memb.h>

#include "benchmarks/programs/shapes.h"

namespace {

struct Table {
  long version;
};

std::atomic<Table*> routes;

void route_packets() {
  urcu_memb_register_thread();
  for (long newest_seen = 0;;) {
    urcu_memb_read_lock();
    const Table* const table = routes.load(std::memory_order_acquire);
    SPIN(route, 400);
    if (table->version < newest_seen) std::abort();
    newest_seen = table->version;
    urcu_memb_read_unlock();
  }
}

/// The unit is an update, since the reader never waits.
void update_routes() {
  SPIN(rebuild, 40);
  const Table* const old = routes.exchange(new Table{routes.load()->version + 1});
  urcu_memb_synchronize_rcu();
  delete old;
  shapes::unit_done();
}

void start() {
  routes = new Table{0};
  std::thread(route_packets).detach();
  shapes::keep_doing(update_routes);
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
