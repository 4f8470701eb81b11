#include <cmath>

#include "experiments/checks/self_check.h"
#include "libcausal/base/figures.h"

namespace causal::experiments {
namespace {

std::string what_escaped(Escape cause) {
  switch (cause) {
    case Escape::kOwnSchedule:
      return "The program keeps to the real clock, or to load from outside. For the first, use --clock virtual.";
    case Escape::kOutsideClients:
      return "Clients outside the profile kept their pace, as those do that send on a schedule. Start them under the "
             "same `causal run --clock virtual`.";
    case Escape::kUnseenWaits:
      return "Threads wait where the runtime cannot see, as in page faults or inline system calls. `causal record` "
             "shows where.";
    case Escape::kQuota:
      return "The cgroup's CPU quota did not change with the pace. Lift it, or use a cpuset.";
    case Escape::kNoFineTicks:
      return "threads meet with no call, and this kernel or the program's signal handlers rule out the fine ticks "
             "that follow that.";
    case Escape::kHotLock:
      return "Threads contend for a lock that they take too often for each turn to be stretched.";
    case Escape::kUnknown:
      break;
  }
  return "The cause may be a shared cache or device, an unprofiled process, or code that works until the clock shows "
         "a time.";
}

}  // namespace

std::string why_unreliable(const SelfCheck& check) {
  if (check.is_contradicted) return "really slowing it down cost far less than speeding it up seems to gain.";
  if (check.cause == Escape::kNoFineTicks) return what_escaped(check.cause);
  const std::string size = figures::percent(std::abs(check.escaped), 0);
  return (check.escaped > 0 ? size + " of the program's time escaped the experiments. "
                            : "the experiments themselves slowed the program by " + size + " more than they should. ") +
         what_escaped(check.cause);
}

}  // namespace causal::experiments
