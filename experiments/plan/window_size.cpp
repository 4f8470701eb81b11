#include "experiments/plan/window_size.h"

#include <algorithm>

namespace causal::experiments {
namespace {

using namespace std::chrono_literals;

struct WashoutLevel {
  Nanoseconds lead_in;
  std::uint64_t lead_in_visits;
  Nanoseconds window;
};

// Short windows are best while they are valid: a machine's speed drifts, and neighbours share the drift.
constexpr WashoutLevel kWashoutLevels[kMaxWashout + 1] = {
    {2ms, 1, 20ms}, {30ms, 6, 30ms}, {150ms, 24, 60ms}, {600ms, 96, 150ms}, {2400ms, 384, 600ms}};

std::uint64_t visits_in(Nanoseconds time, Nanoseconds interval) { return time / std::max(interval, 1ns); }

/// Threads that meet at a barrier visit in bunches, and a window of whole bunches is the same wherever it starts.
std::uint64_t in_whole_bunches(std::uint64_t visits) {
  const std::uint64_t bunch = visits >= 42 ? 24 : visits >= 10 ? 12 : visits >= 4 ? 4 : 1;
  return (visits + bunch / 2) / bunch * bunch;
}

}  // namespace

WindowSize size_window(Nanoseconds interval, Nanoseconds latency, std::uint64_t busy_threads, int washout) {
  const WashoutLevel& level = kWashoutLevels[washout];
  // With many threads, many units are half done at each edge. A window must hold several times that, if it can.
  const std::uint64_t for_threads = std::min(busy_threads > 2 ? 4 * busy_threads : 0, visits_in(60ms, interval));
  const std::uint64_t fewest = std::max<std::uint64_t>(for_threads, interval < 200ms ? 4 : 2);
  // Requests that end in a window should have lived under its speedup.
  const Nanoseconds lead_in = std::max(level.lead_in, std::min<Nanoseconds>(latency * 3 / 2, 1s));
  const std::uint64_t lead_in_visits = std::max(level.lead_in_visits, visits_in(lead_in, interval));
  return {.lead_in = lead_in_visits,
          .visits = in_whole_bunches(std::max({fewest, visits_in(level.window, interval), lead_in_visits / 4}))};
}

bool can_lengthen_washout(Nanoseconds interval, int washout) {
  return washout < kMaxWashout && interval * kWashoutLevels[washout + 1].lead_in_visits <= 3s;
}

}  // namespace causal::experiments
