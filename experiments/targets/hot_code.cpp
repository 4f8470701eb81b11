#include "experiments/targets/hot_code.h"

#include <algorithm>
#include <utility>

namespace causal::experiments {

Spot* HotCode::spot_for(const Frame& frame, bool is_line, CodeAddress address) {
  Spot*& spot = is_line ? lines_[{frame.file, frame.line}] : functions_[{module_of(address), frame.function}];
  if (spot == nullptr)
    spot = &spots_.emplace_back(Spot{.frame = frame, .is_line = is_line, .module = module_of(address)});
  spot->hosts.insert(symbolizer_.function_start(address));
  return spot;
}

const HotCode::Site& HotCode::site_at(CodeAddress address) {
  static const Site nowhere;
  if (module_of(address) == kNoModule) return nowhere;
  const auto [entry, is_new] = sites_.try_emplace(address);
  Site& site = entry->second;
  if (!is_new) return site;
  const std::vector<Frame>& frames = symbolizer_.frames_at(address);
  for (const Frame& frame : frames) {
    if (!frame.in_scope) continue;
    site.functions.push_back(spot_for(frame, false, address));
    site.lines.push_back(frame.line > 0 ? spot_for(frame, true, address) : nullptr);
  }
  if (site.functions.empty()) {
    // Nobody makes their program faster by changing the interpreter.
    if (!symbolizer_.is_in_language_engine(address)) site.foreign = spot_for(frames.back(), false, address);
  } else if (surveyed_.insert(symbolizer_.function_start(address)).second) {
    const auto ranges = symbolizer_.ranges_where(
        address, [](std::span<const Frame> chain) { return std::ranges::any_of(chain, &Frame::in_scope); });
    scope_.insert(scope_.end(), ranges.begin(), ranges.end());
    scope_has_grown_ = true;
    own_modules_.insert(module_of(address));
  }
  return site;
}

/// A stripped program is no more the user's own than the library that does its work, such as a database's.
void HotCode::add_engine(const std::vector<Spot*>& innermost_first, Route& route) {
  std::set<Spot*> charged;
  Spot* callee = nullptr;
  for (Spot* const function : innermost_first) {
    if (!symbolizer_.may_be_engine(function->module) || !charged.insert(function).second) continue;
    function->is_engine = true;
    route.totals.push_back(callee == nullptr ? &function->own_time : &function->callees[callee]);
    callee = function;
  }
  if (callee != nullptr) route.totals.push_back(&time_in_scope_);
}

HotCode::Route HotCode::route_of(std::span<const CodeAddress> stack) {
  std::vector<Spot*> functions;
  std::vector<Spot*> lines;
  std::vector<Spot*> foreign_calls;
  for (const CodeAddress address : stack) {
    const Site& site = site_at(address);
    if (functions.empty() && site.foreign != nullptr) foreign_calls.push_back(site.foreign);
    functions.insert(functions.end(), site.functions.begin(), site.functions.end());
    lines.insert(lines.end(), site.lines.begin(), site.lines.end());
  }
  const std::set<Spot*> foreign(foreign_calls.begin(), foreign_calls.end());
  Route route{.spots = {foreign.begin(), foreign.end()}};
  // What a language's library calls does that library's work, and not the program's.
  const bool is_in_language =
      std::ranges::any_of(stack, [](CodeAddress address) { return module_of(address) >= kFirstLanguageModule; });
  if (!is_in_language && (lines.empty() || lines.front() == nullptr)) add_engine(foreign_calls, route);
  if (functions.empty()) return route;
  if (route.totals.empty()) route.totals = {&time_in_scope_, &functions.front()->own_time};
  std::set<Spot*> charged;
  for (std::size_t i = 0; i < functions.size(); ++i) {
    if (!charged.insert(functions[i]).second) continue;  // Recursion counts once.
    route.spots.push_back(functions[i]);
    if (i > 0) route.totals.push_back(&functions[i]->callees[functions[i - 1]]);
  }
  Spot* const owner = lines.front() != nullptr ? lines.front() : functions.front();
  // In a stripped program, the library calls below a function may be all that says what it does.
  for (Spot* const parent : owner->is_line ? std::set{owner} : charged) {
    if (!foreign_calls.empty()) route.leaf_totals.push_back(&parent->leaves[foreign_calls.front()]);
    for (Spot* const function : foreign) route.totals.push_back(&parent->below[function]);
  }
  route.calls_leaf_itself = foreign.size() == 1 && owner->is_line;
  if (!owner->is_line) return route;
  route.spots.push_back(owner);
  const std::size_t caller =
      std::ranges::find_if(functions, [&](Spot* function) { return function != functions.front(); }) -
      functions.begin();
  if (caller < lines.size() && lines[caller] != nullptr) route.totals.push_back(&owner->callers[lines[caller]]);
  return route;
}

void HotCode::add(const process::Record& sample, ThreadId thread, Nanoseconds time) {
  if (sample.payload.empty()) return;
  const auto weight = static_cast<double>(sample.header.value);
  thread_times_[thread] += weight;
  const Route& route = routes_.get(sample.payload, [&] { return route_of(sample.payload); });
  for (double* const total : route.totals) *total += weight;
  // That a call to `nanosleep` waits there is no news worth an experiment, unlike a wait deep in a library.
  const bool is_plain_wait = route.calls_leaf_itself && sample.header.kind == protocol::RecordKind::kWaitSample;
  for (double* const total : route.leaf_totals) *total += is_plain_wait ? 0 : weight;
  for (Spot* const spot : route.spots) {
    if (spot->first_stack.empty()) spot->first_stack.assign(sample.payload.begin(), sample.payload.end());
    spot->time += weight;
    spot->phase.note(time);
    constexpr std::size_t kMostThreads = 64;
    if (spot->threads.size() < kMostThreads) spot->threads.insert(thread);
  }
}

double HotCode::time_of_threads(const Spot& spot) const {
  double time = 0;
  for (const ThreadId thread : spot.threads) time += thread_times_.at(thread);
  return time;
}

std::optional<std::vector<AddressRange>> HotCode::take_scope() {
  if (!std::exchange(scope_has_grown_, false)) return std::nullopt;
  return scope_ = symbols::merged(std::move(scope_));
}

}  // namespace causal::experiments
