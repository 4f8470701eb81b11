// frames [BODIES [FRAMES]]: in each frame one thread simulates while another draws, and both wait for the slower.
#include <barrier>
#include <cstdlib>
#include <thread>

#include "causal.h"

namespace {

inline void compute(long steps) {
  volatile unsigned long state = 1;
  for (long step = 0; step < steps; ++step) state = state * 6364136223846793005UL + 1;
}

[[gnu::noinline]] void simulate(long bodies) { compute(bodies * 4000); }

[[gnu::noinline]] void draw() { compute(280'000); }

}  // namespace

int main(int count, char** words) {
  const long bodies = count > 1 ? std::atol(words[1]) : 100;
  const long frames = count > 2 ? std::atol(words[2]) : 1'000'000;
  std::barrier frame_end(2);
  const std::jthread painter([&] {
    for (long frame = 0; frame < frames; ++frame) {
      draw();
      frame_end.arrive_and_wait();
    }
  });
  for (long frame = 0; frame < frames; ++frame) {
    simulate(bodies);
    frame_end.arrive_and_wait();
    CAUSAL_PROGRESS_NAMED("frame");
  }
}
