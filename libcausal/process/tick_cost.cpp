#include "libcausal/process/tick_cost.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <ctime>

#include "libcausal/base/clock.h"

namespace causal::process {
namespace {

using namespace std::chrono_literals;

constexpr int kTrialSignal = SIGURG;

std::atomic<Nanoseconds> handled_at;

TickCost time_one_tick(timer_t timer) {
  constexpr Nanoseconds kLead = 60us;
  constexpr Nanoseconds kPatience = 5ms;
  handled_at = 0ns;
  const Nanoseconds asked = monotonic_now();
  const Nanoseconds due = asked + kLead;
  const itimerspec setting{.it_value = {due / 1s, (due % 1s).count()}};
  timer_settime(timer, TIMER_ABSTIME, &setting, nullptr);
  const Nanoseconds armed = monotonic_now();
  Nanoseconds before = armed;
  for (Nanoseconds time = armed; handled_at.load() == 0ns && time < due + kPatience; time = monotonic_now())
    before = time;
  const Nanoseconds after = monotonic_now();
  if (handled_at.load() == 0ns) return {};
  return {.whole = (armed - asked) + (after - before),
          .hidden = std::max(0ns, due - before) + after - handled_at.load()};
}

TickCost median_cost(timer_t timer) {
  std::array<TickCost, 31> costs;
  std::ranges::generate(costs, [&] { return time_one_tick(timer); });
  const auto median = [&](Nanoseconds TickCost::*part) {
    std::ranges::sort(costs, {}, part);
    return costs[costs.size() / 2].*part;
  };
  return {median(&TickCost::whole), median(&TickCost::hidden)};
}

TickCost measure_once() {
  sigevent event{.sigev_signo = kTrialSignal, .sigev_notify = SIGEV_THREAD_ID};
  event._sigev_un._tid = gettid();
  timer_t timer{};
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return {};
  struct sigaction action {};
  action.sa_handler = [](int) { handled_at = monotonic_now(); };
  struct sigaction previous {};
  sigaction(kTrialSignal, &action, &previous);
  sigset_t tick;
  sigset_t mask;
  sigemptyset(&tick);
  sigaddset(&tick, kTrialSignal);
  pthread_sigmask(SIG_UNBLOCK, &tick, &mask);
  const TickCost cost = median_cost(timer);
  timer_delete(timer);
  pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  sigaction(kTrialSignal, &previous, nullptr);
  return cost;
}

}  // namespace

TickCost measure_tick_cost() {
  static const TickCost cost = measure_once();
  return cost;
}

}  // namespace causal::process
