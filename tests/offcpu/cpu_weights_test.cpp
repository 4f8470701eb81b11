#include "offcpu/cpu_weights.h"

#include <gtest/gtest.h>

#include "offcpu/wait_tracker.h"

namespace causal::offcpu {
namespace {

using namespace std::chrono_literals;
using Source = CpuWeigher::Source;

class CpuWeights : public testing::Test {
 protected:
  void add(int count, const char* function, Activity activity, Source source) {
    while (count-- > 0) weigher_.add({1ms, placeholder_stack(stacks_, function), activity}, source);
  }

  void settle(const Usage& usage, bool is_last = false) { weigher_.settle(usage, is_last, stacks_, samples_); }

  double seconds_in(const char* function) {
    double total = 0;
    for (const Sample& sample : samples_)
      total += sample.stack == placeholder_stack(stacks_, function) ? sample.weight : 0;
    return total / 1e9;
  }

  StackTable stacks_;
  CpuWeigher weigher_{5ms};
  std::vector<Sample> samples_;
};

TEST_F(CpuWeights, KernelTimeThatTheSourceCannotSeeIsKeptApart) {
  add(1, "work", Activity::kUser, Source::kUserMode);
  settle({.user = 1s, .kernel = 3s});
  EXPECT_EQ(seconds_in("work"), 1);
  EXPECT_EQ(seconds_in("[kernel, caller not seen]"), 3);
  EXPECT_TRUE(weigher_.needs_kernel_stacks());
}

TEST_F(CpuWeights, CallsThatStopsFindTooOftenGetOnlyTheKernelsTime) {
  add(50, "work", Activity::kUser, Source::kStop);
  add(50, "send", Activity::kKernel, Source::kStop);
  settle({.user = 9s, .kernel = 1s});
  EXPECT_NEAR(seconds_in("send"), 1, 1e-6);
}

TEST_F(CpuWeights, PageFaultsAreNotChargedToARareCall) {
  add(99, "touch", Activity::kUser, Source::kStop);
  add(1, "mmap", Activity::kKernel, Source::kStop);
  add(20, "work", Activity::kUser, Source::kUserMode);
  settle({.user = 2s, .kernel = 8s});
  EXPECT_NEAR(seconds_in("mmap"), 0.1, 1e-6);
  EXPECT_NEAR(seconds_in("touch"), 9.9, 1e-6);
}

TEST_F(CpuWeights, TimeWithNoGlimpseGoesToTheNextOrAtLastToThoseBefore) {
  settle({.user = 10ms});
  add(1, "work", Activity::kUser, Source::kAllModes);
  settle({.user = 10ms});
  settle({.user = 10ms}, true);
  EXPECT_NEAR(seconds_in("work"), 0.03, 1e-9);
}

}  // namespace
}  // namespace causal::offcpu
