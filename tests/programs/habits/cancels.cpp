/* Cancels threads in wrapped calls and in the middle of computing, and throws meanwhile. */
#include <atomic>

#include "habit.h"

static std::atomic<int> unwound;

struct Guard {
  ~Guard() { ++unwound; }
};

static void* victim(void* how) {
  const Guard guard;
  for (;;) {
    if (how == nullptr) sleep(1000);
    toil(1);
    pthread_testcancel();
  }
}

int main() {
  for (long round = 0; round < 20; ++round) {
    const pthread_t thread = spawn(victim, round % 2);
    try {
      toil(kUnits / 20);
      throw round;
    } catch (long) {
      pthread_cancel(thread);
    }
    pthread_join(thread, nullptr);
  }
  printf("%d unwound\n", unwound.load());
}
