#include "checkup/trial.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "libcausal/base/figures.h"
#include "libcausal/program/profiled_program.h"
#include "libcausal/program/python_probes.h"
#include "libcausal/symbols/names.h"
#include "libcausal/symbols/symbolizer.h"

namespace causal::checkup {
namespace {

constexpr std::size_t kMostCandidates = 100;
constexpr std::size_t kMostSuggestedPoints = 8;
/// Often enough for short experiments, and seldom enough to be a unit of work and not a helper.
constexpr double kIdealVisitRate = 500;

/// By the name under which its entries are counted.
using CandidateFunctions = std::map<std::string, CodeAddress>;

bool is_python(symbols::Symbolizer& symbolizer, CodeAddress address) {
  return program::is_python_function(symbolizer.frames_at(address).back());
}

void run_briefly(program::ProfiledProgram& program, Nanoseconds longest) {
  program.start();
  while (program.poll()) {
    if (program.now() > longest) program.terminate();
    program.wait(std::chrono::milliseconds(10));
  }
}

std::vector<report::PointRate> rates_of(const Profile& profile) {
  // Progress is reported more often than this, so a longer gap had no visit.
  constexpr Nanoseconds kLongestGap = std::chrono::milliseconds(150);
  std::vector<Nanoseconds> reported(profile.points.size());
  std::vector<report::PointRate> rates;
  for (const Point& point : profile.points) rates.push_back({point.name});
  for (const Progress& step : profile.progress) {
    report::PointRate& rate = rates[step.point];
    rate.visits += step.visits;
    rate.per_second = static_cast<double>(rate.visits) / to_seconds(profile.elapsed);
    const Nanoseconds interval = std::min(step.time - std::exchange(reported[step.point], step.time), kLongestGap);
    if (step.visits > 0) rate.steadiness += to_seconds(interval) / to_seconds(profile.elapsed);
  }
  std::erase_if(rates, [](const report::PointRate& rate) { return rate.visits == 0; });
  return rates;
}

/// The user's functions, and the library functions that they call directly, that were seen most often.
class CandidateCensus {
 public:
  explicit CandidateCensus(symbols::Symbolizer& symbolizer) : symbolizer_(symbolizer) {}

  void add_stack(std::span<const CodeAddress> innermost_first) {
    for (std::size_t i = 0; i < innermost_first.size(); ++i) {
      ++calls_[{innermost_first[i], innermost_first[std::min(i + 1, innermost_first.size() - 1)]}];
    }
  }

  CandidateFunctions choose() {
    std::map<CodeAddress, int> sightings;
    for (const auto& [call, count] : calls_) {
      // All of a Python application may be in an installed package.
      if (is_own(call.first) || is_own(call.second) || is_python(symbolizer_, call.first))
        sightings[symbolizer_.function_start(call.first)] += count;
    }
    std::multimap<int, CodeAddress, std::greater<>> ranked;
    for (const auto& [entry, count] : sightings) ranked.emplace(count, entry);
    // A function that marks progress may take too little time to be seen, but its caller is.
    for (const auto& [entry, count] : sightings) {
      if (!is_own(entry) || is_python(symbolizer_, entry)) continue;
      for (const CodeAddress callee : symbolizer_.direct_callees(entry)) {
        if (is_own(callee)) ranked.emplace(0, callee);
      }
    }
    CandidateFunctions candidates;
    for (const auto& [count, entry] : ranked) {
      if (candidates.size() == kMostCandidates) break;
      if (is_python(symbolizer_, entry)) {
        candidates.emplace(symbolizer_.frames_at(entry).back().function, entry);
      } else if (symbolizer_.plan_entry_patch(entry).patch) {
        candidates.emplace(symbols::offset_name(symbolizer_.module_name(module_of(entry)), offset_of(entry)), entry);
      }
    }
    return candidates;
  }

 private:
  bool is_own(CodeAddress address) { return symbolizer_.frames_at(address).back().in_scope; }

  symbols::Symbolizer& symbolizer_;
  std::map<std::pair<CodeAddress, CodeAddress>, int> calls_;  ///< By callee and caller.
};

/// Lower is better. A unit of work calls many functions just once, so a count that no other function shares is more
/// likely that of a refill or a batch, whose size a speedup would change.
double unfitness(const report::PointRate& rate, const std::vector<report::PointRate>& all) {
  constexpr double kWeightOfSteadiness = 4;
  constexpr double kSameRate = 0.01;
  const auto peers = std::ranges::count_if(all, [&](const report::PointRate& other) {
    return std::abs(other.per_second - rate.per_second) <= kSameRate * rate.per_second;
  });
  return std::abs(std::log10(rate.per_second / kIdealVisitRate)) + kWeightOfSteadiness * (1 - rate.steadiness) -
         std::log2(peers);
}

/// A name that makes `--progress` count just what was measured.
std::string name_to_suggest(symbols::Symbolizer& symbolizer, CodeAddress entry, const std::string& by_offset) {
  std::string name = symbolizer.frames_at(entry).back().function;
  return symbolizer.function_ranges(module_of(entry), name).entries == std::vector{entry} ? name : by_offset;
}

std::vector<report::PointRate> best_points(std::vector<report::PointRate> rates, const CandidateFunctions& candidates,
                                           symbols::Symbolizer& symbolizer) {
  constexpr std::uint64_t kFewestVisits = 5;
  std::erase_if(rates, [&](const report::PointRate& rate) {
    return rate.visits < kFewestVisits || !candidates.contains(rate.name);
  });
  std::set<std::string> helpers;
  std::set<std::string> nameless;
  for (report::PointRate& rate : rates) {
    const CodeAddress entry = candidates.at(rate.name);
    const bool is_own = symbolizer.frames_at(entry).back().in_scope;
    if (is_python(symbolizer, entry)) {
      if (!is_own) helpers.insert(rate.name);
      continue;
    }
    rate.name = name_to_suggest(symbolizer, entry, rate.name);
    if (candidates.contains(rate.name)) nameless.insert(rate.name);
    const bool is_runtime = !is_own && !symbolizer.may_be_engine(module_of(entry));
    if (is_runtime || rate.name.starts_with("std::")) helpers.insert(rate.name);
  }
  // Nobody can tell what a function with no name stands for, and the language's own helpers serve all kinds of work.
  std::ranges::stable_sort(rates, {}, [&, all = rates](const report::PointRate& rate) {
    return std::pair(helpers.contains(rate.name), unfitness(rate, all) + (nameless.contains(rate.name) ? 1 : 0));
  });
  rates.resize(std::min(rates.size(), kMostSuggestedPoints));
  return rates;
}

report::Finding describe_trial(const program::ProfiledProgram& program, const report::Diagnosis& diagnosis) {
  const std::string time = figures::duration(to_seconds(program.run_time()));
  if (program.status() != 0) {
    return {report::Finding::Level::kLimited, "trial run",
            "it ended with status " + std::to_string(program.status()) + " after " + time +
                ".\n  Give its arguments too: causal doctor -- PROGRAM ARGS"};
  }
  if (diagnosis.points.empty() && diagnosis.suggestions.empty()) {
    return {report::Finding::Level::kLimited, "trial run",
            "no function was called often in " + time +
                ".\n  Give it work to do; start a server and its client from one script."};
  }
  return {report::Finding::Level::kGood, "trial run", time + "."};
}

}  // namespace

void run_trials(program::ProgramOptions settings, Nanoseconds longest, const RunControl& control,
                report::Diagnosis& diagnosis) {
  settings.launch.quiet = true;
  if (settings.launch.input.empty()) settings.launch.input = "/dev/null";
  RunControl without_notices = control;  // They would repeat the findings.
  without_notices.on_notice = nullptr;

  control.status("trial run");
  Profile sampled;
  program::ProfiledProgram first(settings, protocol::Mode::kRecord, sampled, without_notices);
  CandidateCensus census(first.symbolizer());
  first.on_record([&](const process::Record& record, const program::LiveThread& /*thread*/) {
    if (record.header.kind <= protocol::RecordKind::kWaitSample) census.add_stack(record.payload);
  });
  run_briefly(first, longest);
  diagnosis.points = rates_of(sampled);

  const CandidateFunctions candidates = diagnosis.points.empty() ? census.choose() : CandidateFunctions();
  if (!candidates.empty() && !control.interrupted()) {
    control.status("counting calls");
    for (const auto& [name, entry] : candidates) settings.progress.push_back(name);
    Profile counted;
    program::ProfiledProgram second(settings, protocol::Mode::kCount, counted, without_notices);
    run_briefly(second, longest);
    diagnosis.suggestions = best_points(rates_of(counted), candidates, first.symbolizer());
  }
  control.status("");
  diagnosis.program.push_back(describe_trial(first, diagnosis));
}

}  // namespace causal::checkup
