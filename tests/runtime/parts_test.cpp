#include <gmock/gmock.h>

#include <memory>
#include <string>
#include <vector>

#include "libcausal/protocol/points.h"
#include "libcausal/protocol/share_table.h"
#include "libcausal/runtime/child_environment.h"
#include "libcausal/runtime/fine_call_budget.h"
#include "libcausal/runtime/first_period.h"
#include "libcausal/runtime/recent_samples.h"

namespace causal::runtime {
namespace {

using testing::ElementsAre;

std::vector<std::string> rebuilt(std::vector<const char*> variables, std::string_view wanted) {
  variables.push_back(nullptr);
  const ChildEnvironment child(const_cast<char* const*>(variables.data()), "/ours/libcausal.so", wanted);
  if (child.is_right_already()) return {"unchanged"};
  std::vector<char*> memory(child.size() / sizeof(char*) + 1);
  std::vector<std::string> result;
  for (char* const* variable = child.build(memory.data()); *variable != nullptr; ++variable)
    result.emplace_back(*variable);
  return result;
}

TEST(FineCallBudget, IsRenewedWithoutATickIfItLastedItsTime) {
  FineCallBudget budget{};
  EXPECT_EQ(budget.grant(10 * protocol::kMillisecond, 4 * protocol::kMillisecond), 1000);
  EXPECT_TRUE(budget.may_renew(14 * protocol::kMillisecond));
}

TEST(FineCallBudget, BarsAThreadThatUsesItUpEarlyForSomeTicks) {
  FineCallBudget budget{};
  budget.grant(0, 4 * protocol::kMillisecond);
  protocol::Nanos time = protocol::kMillisecond;
  int ticks = 0;
  for (; !budget.may_renew(time) && ticks < 1000; ++ticks, time += protocol::kMillisecond) budget.note_tick();
  EXPECT_EQ(ticks, FineCallBudget::kBarredTicks);
}

TEST(ChildEnvironment, PutsTheRuntimeFirstAndKeepsTheRest) {
  EXPECT_THAT(rebuilt({}, "/ours/libcausal.so"), ElementsAre("LD_PRELOAD=/ours/libcausal.so"));
  EXPECT_THAT(rebuilt({"LD_PRELOAD=a.so b.so", "A=1"}, "/ours/libcausal.so"),
              ElementsAre("A=1", "LD_PRELOAD=/ours/libcausal.so:a.so:b.so"));
  EXPECT_THAT(rebuilt({"LD_PRELOAD=a.so:/ours/libcausal.so"}, "/ours/libcausal.so"), ElementsAre("unchanged"));
}

TEST(ChildEnvironment, TakesOutLibrariesThatCannotBeReached) {
  EXPECT_THAT(rebuilt({"LD_PRELOAD=/ours/libcausal.so:/ours/libcausal-alloc.so:a.so"}, ""),
              ElementsAre("LD_PRELOAD=a.so"));
  EXPECT_THAT(rebuilt({"A=1", "LD_PRELOAD=/ours/libcausal.so"}, ""), ElementsAre("A=1"));
}

TEST(ShareTable, AveragesSamplesByWeightAndFollowsAChange) {
  const auto table = std::make_unique<ShareTable>();
  EXPECT_FALSE(table->find(7).known);
  table->learn(7, true, 1);
  table->learn(7, false, 3);
  EXPECT_FLOAT_EQ(table->find(7).value, 0.25F);
  for (int sample = 0; sample < 150; ++sample) table->learn(7, true, 1);
  EXPECT_GT(table->find(7).value, 0.99F);
}

TEST(FlightTime, IntegratesOverlappingRequestsAcrossItsWrap) {
  for (const protocol::Nanos start : {protocol::Nanos{0}, (protocol::Nanos{1} << 48) - 150}) {
    protocol::FlightTime flight{};
    const std::uint64_t before = flight.read(start);
    flight.begin(start + 100);
    flight.begin(start + 130);
    flight.end(start + 200);
    EXPECT_EQ(protocol::FlightTime::between(before, flight.read(start + 300)), 100 + 170);
  }
}

TEST(FirstPeriod, CommonAndRareSegmentsOfOnePlaceEachEarnTheirOwn) {
  constexpr std::uint64_t kKey = 0x123456789ABCDEF;
  constexpr protocol::Nanos kCommon = 250'000;
  constexpr protocol::Nanos kRare = 3'000'000;
  const auto shares = std::make_unique<ShareTable>();
  for (const protocol::Nanos length : {kCommon, kRare, kCommon, kRare}) {
    shares->learn(kKey, length == kRare ? 1 : 0, 1);
    FirstPeriod::learn(*shares, kKey, FirstPeriod::class_of(length), length == kRare, 1);
  }
  FirstPeriod period{};
  const auto earned_in = [&](protocol::Nanos length) {
    period.begin(*shares, kKey);
    return period.in_advance() * static_cast<float>(length) + period.end(*shares, length);
  };
  EXPECT_NEAR(earned_in(kRare), kRare, 1);
  EXPECT_FLOAT_EQ(period.in_advance(), 0.5);
  EXPECT_NEAR(earned_in(kCommon), 0, 1);
  EXPECT_FLOAT_EQ(period.in_advance(), 1);
  EXPECT_NEAR(earned_in(20'000), 10'000, 1);  // No sample has fallen in one of this length.
}

TEST(RecentSamples, ReplaysTheLastStacksWholeAndInOrder) {
  for (const std::size_t depth : {1, 30, 500}) {
    RecentSamples<CodeAddress> recent{};
    for (CodeAddress number = 0; number < 200; ++number) recent.add(number, std::vector(depth, number));
    std::vector<CodeAddress> numbers;
    recent.replay([&](CodeAddress number, std::span<const CodeAddress> stack) {
      EXPECT_EQ(std::vector(stack.begin(), stack.end()), std::vector(depth, number));
      numbers.push_back(number);
    });
    ASSERT_EQ(numbers.size(), depth == 500 ? 4 : 48);
    EXPECT_EQ(numbers.front(), 200 - numbers.size());
    EXPECT_EQ(numbers.back(), 199);
  }
}

}  // namespace
}  // namespace causal::runtime
