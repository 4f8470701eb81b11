// A decoder and a filter pass a few buffers round through two of moodycamel's blocking queues, which spin, then sleep.
// flags: -I/usr/include/concurrentqueue
// packages: libconcurrentqueue-dev
#include <blockingconcurrentqueue.h>

#include "benchmarks/programs/shapes.h"

namespace {

void start() {
  static moodycamel::BlockingConcurrentQueue<int> vacant;
  static moodycamel::BlockingConcurrentQueue<int> decoded;
  // The queues have no bound, so it is the number of buffers that holds the decoder back.
  for (int buffer = 0; buffer < 4; ++buffer) vacant.enqueue(buffer);
  shapes::keep_doing([] {
    int buffer = 0;
    vacant.wait_dequeue(buffer);
    SPIN(decode, 130);
    decoded.enqueue(buffer);
  });
  shapes::keep_doing([] {
    int buffer = 0;
    decoded.wait_dequeue(buffer);
    SPIN(filter, 180);
    vacant.enqueue(buffer);
    shapes::unit_done();
  });
}

}  // namespace

int main(int argc, char** argv) { return shapes::run(argc, argv, start); }
