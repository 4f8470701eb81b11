#include "libcausal/speedup/call_sampling.h"

#include <gtest/gtest.h>

namespace causal::speedup {
namespace {

struct Sampled {
  int timed = 0;
  std::uint32_t calls = 0;
  Nanos waited = 0;
};

/// Calls that are `gap` apart, of which every other one waits for half of that.
Sampled sample(int calls, Nanos gap) {
  CallSampling sampling{};
  Sampled sampled;
  for (int call = 0; call < calls; ++call) {
    if (sampling.skips(1)) continue;
    const CallSampling::Weight weight = sampling.time_call(1, call * gap, 4 * kMillisecond);
    sampled = {sampled.timed + 1, sampled.calls + weight.calls, sampled.waited + weight.of_wait(call % 2 * gap / 2)};
  }
  return sampled;
}

TEST(CallSampling, FewOfFrequentCallsStandForAll) {
  const Sampled sampled = sample(100'000, 100 * kMicrosecond);
  EXPECT_NEAR(sampled.timed, 2500, 250);
  EXPECT_NEAR(sampled.calls, 100'000, 100);
  EXPECT_NEAR(sampled.waited, 2500 * kMillisecond, 200 * kMillisecond);
}

TEST(CallSampling, RareCallsAreAllTimed) { EXPECT_EQ(sample(100, 3 * kMillisecond).timed, 100); }

}  // namespace
}  // namespace causal::speedup
