// Boost fibers that share a thread send queries down a channel to a storage thread, and wait on futures for the rows.
// flags: -lboost_fiber -lboost_context
// packages: libboost-fiber1.81-dev
#include <array>
#include <boost/fiber/buffered_channel.hpp>
#include <boost/fiber/fiber.hpp>
#include <boost/fiber/future.hpp>

#include "benchmarks/programs/shapes.h"

namespace {

using Query = boost::fibers::promise<int>;
using Queries = boost::fibers::buffered_channel<Query>;

void serve_connection(Queries& queries) {
  for (;;) {
    Query query;
    auto row = query.get_future();
    queries.push(std::move(query));
    row.get();  // Suspends only this fiber, so the thread goes on with another connection.
    SPIN(render, 200);
    shapes::unit_done();
  }
}

void start() {
  static Queries queries(8);
  shapes::keep_doing([] {
    Query query = queries.value_pop();
    SPIN(fetch, 80);
    query.set_value(1);
  });
  std::thread([] {
    std::array<boost::fibers::fiber, 4> connections;
    for (auto& connection : connections) connection = boost::fibers::fiber(serve_connection, std::ref(queries));
    for (auto& connection : connections) connection.join();
  }).detach();
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
