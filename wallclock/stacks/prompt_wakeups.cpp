#include "wallclock/stacks/prompt_wakeups.h"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

namespace causal::wallclock {
namespace {

/// `sched_attr`, which older C libraries lack.
struct SchedulingAttributes {
  std::uint32_t size;
  std::uint32_t policy;
  std::uint64_t flags;
  std::int32_t nice;
  std::uint32_t priority;
  std::uint64_t runtime;
  std::uint64_t deadline;
  std::uint64_t period;
};

/// Since Linux 6.12 a shorter slice means an earlier turn, and 0 the usual one. It needs no privilege.
void ask_for_slice(std::uint64_t nanoseconds) {
  SchedulingAttributes attributes{};
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER) return;
  attributes.runtime = nanoseconds;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace

PromptWakeups::PromptWakeups() : slack_(prctl(PR_GET_TIMERSLACK)) {
  prctl(PR_SET_TIMERSLACK, 1);
  ask_for_slice(500'000);  // Below the usual one, and enough for a round.
}

PromptWakeups::~PromptWakeups() {
  prctl(PR_SET_TIMERSLACK, slack_);
  ask_for_slice(0);
}

}  // namespace causal::wallclock
