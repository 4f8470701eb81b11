#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/runtime/simulated_machine.h"

namespace causal::simulation {
namespace {

using protocol::kMicrosecond;
using protocol::kMillisecond;
using protocol::Ledger;

std::vector<Task> random_graph(std::mt19937& random) {
  std::vector<Task> tasks(4 + random() % 12);
  for (std::size_t id = 0; id < tasks.size(); ++id) {
    tasks[id] = {.length = static_cast<Nanos>(4 + random() % 26) * 100 * kMicrosecond,
                 .in_target = random() % 3 == 0,
                 .is_sleep = random() % 5 == 0};
    for (std::size_t earlier = 0; earlier < id; ++earlier) {
      if (random() % 4 == 0) tasks[id].after.push_back(earlier);
    }
  }
  return tasks;
}

double error_in_points(const Machine& machine, double speedup) {
  return 100.0 * static_cast<double>(machine.virtual_time(speedup, kMillisecond) - machine.real_time(speedup)) /
         static_cast<double>(machine.real_time(0));
}

TEST(Ledger, PredictsEveryGraphWhenCoresArePlenty) {
  std::mt19937 random(1);
  for (int graph = 0; graph < 30; ++graph) {
    const Machine machine(random_graph(random), 16);
    for (const double speedup : {0.2, 0.5, 0.8})
      EXPECT_NEAR(error_in_points(machine, speedup), 0, 1) << graph << ' ' << speedup;
  }
}

// With few cores, two tasks that become ready in the same step may start in either order, so single graphs can differ.
TEST(Ledger, PredictsGraphsOnFewCoresOnAverage) {
  std::mt19937 random(2);
  constexpr int kGraphs = 60;
  double errors = 0;
  for (int graph = 0; graph < kGraphs; ++graph) {
    errors += std::abs(error_in_points(Machine(random_graph(random), 1 + graph % 3), 0.5));
  }
  EXPECT_LT(errors / kGraphs, 1);
}

TEST(Ledger, GainEndsWhereTheOtherThreadBecomesTheBottleneck) {
  const Machine machine({{.length = 3100 * kMicrosecond, .in_target = true}, {.length = 2200 * kMicrosecond}}, 2);
  EXPECT_NEAR(machine.virtual_time(0.2, kMillisecond), 2480 * kMicrosecond, 2 * Machine::kStep);
  EXPECT_NEAR(machine.virtual_time(0.8, kMillisecond), 2200 * kMicrosecond, 2 * Machine::kStep);
}

TEST(Ledger, GlobalDelayIsAMaximumNotASum) {
  const auto ledger = std::make_unique<Ledger>();
  Nanos first = 0;
  Nanos second = 0;
  ledger->settle(first, {.now = 1000, .core = 0, .on_cpu = 1000, .credit = 500});
  EXPECT_EQ(ledger->settle(second, {.now = 1000, .core = 1, .on_cpu = 1000, .credit = 400}).total, 100);
  EXPECT_EQ(ledger->delay_at(1000), 500);
}

TEST(Ledger, ExcusesNoMoreThanTheTimeSpentBlocked) {
  const auto ledger = std::make_unique<Ledger>();
  Nanos earner = 0;
  Nanos waiter = 0;
  ledger->settle(earner, {.now = 1000, .core = 0, .on_cpu = 1000, .credit = 500});
  EXPECT_EQ(ledger->settle(waiter, {.now = 1000, .core = 1, .on_cpu = 800, .excused = 200}).total, 300);
}

TEST(Ledger, DelayAfterTheWakeIsOwed) {
  const auto ledger = std::make_unique<Ledger>();
  Nanos waker = 0;
  Nanos woken = 0;
  ledger->settle(waker, {.now = 1000, .core = 0, .on_cpu = 1000, .credit = 500});
  EXPECT_EQ(ledger->settle(woken, {.now = 1000, .core = 1, .excused = 1000, .woken_at_delay = 450}).of_core, 50);
}

TEST(Ledger, APreemptedTurnEarnsOnceAndIsNotIdleTime) {
  const auto ledger = std::make_unique<Ledger>();
  Nanos earner = 0;
  Nanos preempted = 0;
  Nanos successor = 0;
  const protocol::Turn turn{.runner = 1, .core = 1, .rate = 0.25};
  ledger->begin_turn(turn, 0, 5000);
  ledger->settle(earner, {.now = 1000, .core = 0, .on_cpu = 1000, .credit = 500});
  EXPECT_EQ(ledger->settle(successor, {.now = 1000, .core = 1, .on_cpu = 200, .excused = 800}).of_core, 300);

  protocol::Stretch resumed{.now = 1400, .core = 0, .on_cpu = 1200, .excused = 200, .credit = 300};
  ledger->end_turn(turn, resumed);
  EXPECT_EQ(resumed.on_cpu, 400);
  EXPECT_EQ(resumed.credit, 100);
  EXPECT_EQ(ledger->settle(preempted, resumed).of_core, 0);
  EXPECT_EQ(preempted, 500);
}

TEST(Ledger, ATurnThatNobodyCutShortIsItsThreadsToBook) {
  const auto ledger = std::make_unique<Ledger>();
  const protocol::Turn turn{.runner = 1, .core = 0, .rate = 0.5};
  ledger->begin_turn(turn, 0, 5000);
  protocol::Stretch stretch{.now = 1000, .on_cpu = 1000, .credit = 500};
  ledger->end_turn(turn, stretch);
  Nanos paid = 0;
  ledger->settle(paid, stretch);
  EXPECT_EQ(ledger->delay_at(1000), 500);
}

TEST(Ledger, AThreadThatBlockedUnseenLosesNoCreditThatItNeverEarned) {
  const auto ledger = std::make_unique<Ledger>();
  const protocol::Turn turn{.runner = 1, .core = 0, .rate = 0.5};
  ledger->begin_turn(turn, 0, 5000);
  Nanos successor = 0;
  ledger->settle(successor, {.now = 9000, .excused = 9000});
  protocol::Stretch woken{.now = 9000, .on_cpu = 100, .excused = 8900, .credit = 50};
  ledger->end_turn(turn, woken);
  EXPECT_EQ(woken.credit, 0);
}

TEST(Ledger, ANewWindowForgivesDebtsAndKeepsForecastDelay) {
  const auto ledger = std::make_unique<Ledger>();
  ledger->forecast(0, 0, 0, 4000, 0.5);
  EXPECT_EQ(ledger->restart(1000), 500);
  Nanos paid = 0;
  EXPECT_EQ(ledger->settle(paid, {.now = 2000, .on_cpu = 2000}).total, 0);
  EXPECT_EQ(ledger->delay_at(4000), 500);
}

TEST(Ledger, VirtualClockNeverGoesBack) {
  const auto ledger = std::make_unique<Ledger>();
  EXPECT_EQ(ledger->virtual_clock(1000), 1000);
  Nanos paid = 0;
  ledger->settle(paid, {.now = 1001, .on_cpu = 1001, .credit = 500});
  EXPECT_EQ(ledger->virtual_clock(1002), 1000);
  EXPECT_EQ(ledger->virtual_clock(2000), 1500);
}

}  // namespace
}  // namespace causal::simulation
