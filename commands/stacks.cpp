#include "commands/stacks.h"

#include <thread>

#include "commands/attached_process.h"
#include "report/stack_listing.h"

namespace causal {

void write_stacks(int pid, std::ostream& out, const TextStyle& style) {
  // One look cannot tell a deadlock from threads that take turns, nor which running threads are safe to stop.
  constexpr int kRate = 199;
  constexpr int kRounds = 20;
  constexpr int kLeastRounds = 3;
  constexpr std::chrono::seconds kEnoughTime(1);

  Profile profile;
  AttachedProcess process({.pid = pid, .rate = kRate, .with_children = false}, profile);
  for (int round = 0; round < kLeastRounds || (round < kRounds && process.now() < kEnoughTime); ++round) {
    std::this_thread::sleep_for(std::max<Nanoseconds>(process.sample(), std::chrono::milliseconds(2)));
  }
  process.finish();
  write_stack_listing(out, profile, style);
}

}  // namespace causal
