// Four request handlers take turns with the only database connection in one of APR's resource lists.
// flags: -I/usr/include/apr-1.0 -laprutil-1 -lapr-1
// packages: libaprutil1-dev
#include <apr_general.h>
#include <apr_reslist.h>

#include "benchmarks/programs/shapes.h"

namespace {

apr_status_t open_connection(void** connection, void* /*settings*/, apr_pool_t* pool) {
  *connection = apr_palloc(pool, sizeof(int));
  return APR_SUCCESS;
}

apr_status_t close_connection(void* /*connection*/, void* /*settings*/, apr_pool_t* /*pool*/) { return APR_SUCCESS; }

void handle_request(apr_reslist_t* connections) {
  void* connection = nullptr;
  if (apr_reslist_acquire(connections, &connection) != APR_SUCCESS) std::abort();
  SPIN(query, 140);
  apr_reslist_release(connections, connection);
  SPIN(format, 90);
  shapes::unit_done();
}

void start() {
  apr_pool_t* pool = nullptr;
  apr_reslist_t* connections = nullptr;
  if (apr_initialize() != APR_SUCCESS || apr_pool_create(&pool, nullptr) != APR_SUCCESS) std::abort();
  const apr_status_t status = apr_reslist_create(&connections, /*min=*/1, /*smax=*/1, /*hmax=*/1, /*ttl=*/0,
                                                 open_connection, close_connection, nullptr, pool);
  if (status != APR_SUCCESS) std::abort();
  for (int handler = 0; handler < 4; ++handler) shapes::keep_doing([connections] { handle_request(connections); });
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
