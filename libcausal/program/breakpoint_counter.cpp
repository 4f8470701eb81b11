#include "libcausal/program/breakpoint_counter.h"

#include <linux/hw_breakpoint.h>

#include <utility>

#include "libcausal/base/clock.h"

namespace causal::program {
namespace {

[[gnu::noinline]] void breakpoint_trial() { asm volatile(""); }

}  // namespace

Nanoseconds BreakpointCounter::measure_cost() {
  constexpr int kHits = 100;
  BreakpointCounter counter;
  if (!counter.watch(0, reinterpret_cast<std::uint64_t>(&breakpoint_trial))) return {};
  const Nanoseconds began = monotonic_now();
  for (int hit = 0; hit < kHits; ++hit) breakpoint_trial();
  const Nanoseconds time = monotonic_now() - began;
  return counter.take() == 0 ? Nanoseconds{} : time / kHits;
}

bool BreakpointCounter::watch(int tid, std::uint64_t address) {
  perf_event_attr attributes{};
  attributes.type = PERF_TYPE_BREAKPOINT;
  attributes.bp_type = HW_BREAKPOINT_X;
  attributes.bp_addr = address;
  attributes.bp_len = sizeof(long);
  attributes.exclude_kernel = 1;
  attributes.inherit = 1;
  attributes.remove_on_exec = 1;
  auto event = std::make_unique<process::PerfEvent>(attributes, tid);
  if (!event->is_open()) return false;
  events_.push_back(std::move(event));
  return true;
}

std::uint64_t BreakpointCounter::take() {
  std::uint64_t hits = 0;
  for (const auto& event : events_) hits += event->count();
  return hits > taken_ ? hits - std::exchange(taken_, hits) : 0;
}

void BreakpointCounter::clear() {
  events_.clear();
  taken_ = 0;
}

}  // namespace causal::program
