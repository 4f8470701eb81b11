#include "commands/stacks.h"

#include <thread>

#include "report/text/stack_listing.h"
#include "wallclock/recording/attached_process.h"

namespace causal::commands {

Syntax syntax_of(StacksOptions& options) {
  return {
      "causal stacks PID\n\nPrints the stack of every thread of a process and its children, with what it waits for and "
      "any deadlock.\nBlocked "
      "threads are neither stopped nor woken.",
      {{"pid,p", kPid, options.pid, "another way to name the process"}}};
}

void write_stacks(int pid, std::ostream& out, const report::TextStyle& style) {
  // One look cannot tell a deadlock from threads that take turns, nor which running threads are safe to stop.
  constexpr int kRate = 199;
  constexpr int kRounds = 20;
  constexpr int kLeastRounds = 3;
  constexpr std::chrono::seconds kEnoughTime(1);

  Profile profile;
  wallclock::AttachedProcess process({.pid = pid, .rate = kRate}, profile);
  for (int round = 0; round < kLeastRounds || (round < kRounds && process.now() < kEnoughTime); ++round) {
    std::this_thread::sleep_for(std::max<Nanoseconds>(process.sample(), std::chrono::milliseconds(2)));
  }
  process.finish();
  write_stack_listing(out, profile, style);
}

}  // namespace causal::commands
