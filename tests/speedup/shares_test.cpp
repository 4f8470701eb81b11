#include "libcausal/speedup/shares.h"

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "libcausal/speedup/cheap_call_budget.h"
#include "libcausal/speedup/due_requests.h"
#include "libcausal/speedup/flight_skew.h"
#include "libcausal/speedup/recent_samples.h"

namespace causal::speedup {
namespace {

struct SharesTest : testing::Test {
  std::unique_ptr<protocol::CommonShares> common = std::make_unique<protocol::CommonShares>();

  [[nodiscard]] std::unique_ptr<Shares> new_thread(std::uint64_t target = 1) const {
    auto shares = std::make_unique<Shares>();
    shares->aim(target, *common);
    return shares;
  }
};

TEST_F(SharesTest, AverageSamplesByWeightAndFollowAChange) {
  const auto shares = new_thread();
  const Kind kind = Kind::of_tail(7);
  EXPECT_FALSE(shares->find(kind));
  shares->learn(kind, true, 1);
  shares->learn(kind, false, 3);
  EXPECT_EQ(shares->find(kind), 0.25F);
  for (int sample = 0; sample < 150; ++sample) shares->learn(kind, true, 1);
  EXPECT_GT(shares->find(kind), 0.99F);
}

TEST_F(SharesTest, TasksFromOneQueueDifferByWhereTheyEndAndByLength) {
  const auto shares = new_thread();
  shares->learn(Kind::of_segment(1, 2, 3 * kMillisecond), true, 1);
  shares->learn(Kind::of_segment(1, 2, 300 * kMicrosecond), false, 1);
  shares->learn(Kind::of_segment(1, 3, 3 * kMillisecond), false, 1);
  EXPECT_EQ(shares->find(Kind::of_segment(1, 2, 3 * kMillisecond)), 1);
  EXPECT_EQ(shares->find(Kind::of_segment(1, 2, 300 * kMicrosecond)), 0);
  EXPECT_EQ(shares->find(Kind::of_segment(1, 3, 3 * kMillisecond)), 0);
  EXPECT_EQ(shares->find(Kind::of_segment(1, 2, 20 * kMicrosecond)), 0.5F);  // No sample had this length.
}

TEST_F(SharesTest, ANewThreadGoesByOthersUntilItHasASampleOfItsOwn) {
  const Kind kind = Kind::of_head(1);
  new_thread()->learn(kind, true, 20);
  const auto shares = new_thread();
  EXPECT_EQ(shares->find(kind), 1);
  shares->learn(kind, false, 1);
  EXPECT_EQ(shares->find(kind), 0);
  EXPECT_FALSE(new_thread(2)->find(kind));
}

TEST(FlightSkew, MovesOnlyThePausesOfCodeThatRanWithinARequest) {
  FlightSkew skew{};
  EXPECT_EQ(skew.end_segment(7, 3, 1000, 100), 0);
  skew.note_sample(4, true);
  EXPECT_EQ(skew.end_segment(7, 3, 1000, 100), 100);
  skew.note_sample(2, false);
  EXPECT_EQ(skew.end_segment(7, 3, 1000, 100), -900);
  EXPECT_EQ(skew.end_segment(8, 3, 1000, 100), 0);
}

class Requests : public testing::Test {
 protected:
  /// Its last exchange was at `from`, and its request is seen just as it comes.
  DueRequests::Connection& arrive(int id, Nanos from, Nanos time) {
    requests.note_look(time, experiment);
    requests.note_request(requests.find(id), from, time, experiment);
    return requests.find(id);
  }

  DueRequests requests{};
  protocol::Experiment experiment{.epoch = 1, .pace = {.added_to_rest = 1}, .began = 1000};
};

TEST_F(Requests, AreDueOnceTheGapWithinTheWindowIsStretched) {
  EXPECT_EQ(arrive(3, 1200, 1500).due, 1800);
  EXPECT_EQ(arrive(4, 10, 1500).due, 2000);
}

TEST_F(Requests, ASlowClientDoesNotHoldUpAQuickOne) {
  DueRequests::Connection& slow = arrive(3, 1000, 2000);
  const DueRequests::Connection& quick = arrive(4, 2000, 2100);
  EXPECT_EQ(requests.first_due(slow).due, 2200);
  requests.release(slow);
  EXPECT_EQ(quick.due, 3000);
  EXPECT_EQ(slow.due, 0);
}

TEST_F(Requests, DoNotWaitIntoTheNextWindow) {
  const DueRequests::Connection& held = arrive(3, 1000, 5000);
  requests.note_look(5001, {.epoch = 2});
  EXPECT_EQ(held.due, 0);
}

TEST(CheapCallBudget, IsRenewedWithoutATickIfItLastedItsTime) {
  CheapCallBudget budget{};
  EXPECT_EQ(budget.grant(10 * kMillisecond, 4 * kMillisecond), 1000);
  EXPECT_TRUE(budget.may_renew(14 * kMillisecond));
}

TEST(CheapCallBudget, BarsAThreadThatUsesItUpEarlyForAWhile) {
  CheapCallBudget budget{};
  budget.grant(0, 4 * kMillisecond);
  int ticks = 0;
  for (Nanos time = kMillisecond; !budget.may_renew(time) && ticks < 1000; ++ticks, time += kMillisecond)
    budget.note_run(kMillisecond);
  EXPECT_EQ(ticks * kMillisecond, kTimeWithoutCheapCalls);
}

TEST(RecentSamples, ReplaysTheLastStacksWholeAndInOrder) {
  for (const std::size_t depth : {1, 16, 500}) {
    RecentSamples<CodeAddress> recent{};
    for (CodeAddress number = 0; number < 200; ++number) recent.add(number, std::vector(depth, number));
    std::vector<CodeAddress> numbers;
    recent.replay(1000, [&](CodeAddress number, Stack stack) {
      EXPECT_EQ(std::vector(stack.begin(), stack.end()), std::vector(depth, number));
      numbers.push_back(number);
    });
    ASSERT_EQ(numbers.size(), depth == 500 ? 4 : 128);
    EXPECT_EQ(numbers.front(), 200 - numbers.size());
    EXPECT_EQ(numbers.back(), 199);
  }
}

}  // namespace
}  // namespace causal::speedup
