// A renderer hands the tiles of a frame to a GThreadPool, collects them from a GAsyncQueue, and composes them alone.
// flags: -I/usr/include/glib-2.0 -I/usr/lib/x86_64-linux-gnu/glib-2.0/include -lglib-2.0
// packages: libglib2.0-dev
#include <glib.h>

#include <array>

#include "benchmarks/programs/shapes.h"

namespace {

struct Tile {};

void paint_tile(gpointer tile, gpointer painted) {
  SPIN(paint, 70);
  g_async_queue_push(static_cast<GAsyncQueue*>(painted), tile);
}

void start() {
  GAsyncQueue* const painted = g_async_queue_new();
  GThreadPool* const painters = g_thread_pool_new(paint_tile, painted, /*max_threads=*/2, /*exclusive=*/TRUE, nullptr);
  shapes::keep_doing([=] {
    std::array<Tile, 6> frame;
    for (Tile& tile : frame) g_thread_pool_push(painters, &tile, nullptr);
    for (size_t collected = 0; collected < frame.size(); ++collected) g_async_queue_pop(painted);
    SPIN(compose, 150);
    shapes::unit_done();
  });
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
