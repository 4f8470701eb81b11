#include "report/json/results.h"

namespace causal::report {

void describe_pairs(Fields& out, const Profile& profile) {
  const auto describe_reading = [&](Fields& into, const Reading& reading) {
    into.begin("Reading");
    into.put("point", profile.points.empty() ? "" : profile.points[reading.point].name);
    into.put("visits", reading.visits);
    into.put("virtual_s", to_seconds(reading.virtual_time));
    into.put("in_flight_s", to_seconds(reading.in_flight));
  };
  const auto describe_window = [&](Fields& into, const Window& window) {
    into.begin("Window");
    into.put("start_s", to_seconds(window.start));
    into.put("real_s", to_seconds(window.real_time));
    into.put("delay_s", to_seconds(window.delay));
    into.put("in_target_s", to_seconds(window.in_target));
    into.put("readings", window.readings, describe_reading);
  };
  out.begin("Experiments");
  out.put("pairs", profile.pairs, [&](Fields& into, const Pair& pair) {
    into.begin("Experiment", "One window with a virtual speedup, and the baseline beside it.");
    into.put("target", profile.targets.empty() ? "" : profile.targets[pair.target].name);
    into.put("speedup", pair.speedup);
    into.put("role", pair.role == Role::kScreen ? "screen" : "confirm");
    into.put("washout", pair.washout);
    into.put("grain", pair.grain);
    into.put("baseline", pair.baseline, describe_window);
    into.put("experiment", pair.experiment, describe_window);
  });
}

void describe_stacks(Fields& out, const StackView& view) {
  out.begin("Stacks");
  out.put("stacks", view.stacks, [&](Fields& into, const WeightedStack& stack) {
    std::vector<std::string_view> frames(stack.names.size());
    std::ranges::transform(stack.names, frames.begin(), [&](NameId id) -> std::string_view { return view.names[id]; });
    into.begin("Stack", "`frames` holds the thread's name if it has one, then the functions from the outermost.");
    into.put("frames", frames);
    into.put("weight", stack.weight);
    into.put("unit", view.unit);
    into.put("samples", stack.count);
  });
}

void describe_difference(Fields& out, const Difference& difference, const Basis& basis) {
  out.begin("Changes");
  out.put("unit", difference.unit);
  out.put("basis", basis.description);
  out.put("before", difference.total.before / basis.units);
  out.put("after", difference.total.after / basis.units);
  out.put("functions", compare_functions(difference), [&](Fields& into, const FunctionChange& function) {
    into.begin("FunctionChange",
               "`before` and `after` include callees. `changed` says that chance does not explain it.");
    into.put("function", function.name);
    into.put("changed", function.changed());
    into.put("before", function.total.before / basis.units);
    into.put("after", function.total.after / basis.units);
    into.put("self_before", function.self.before / basis.units);
    into.put("self_after", function.self.after / basis.units);
  });
}

void describe_diagnosis(Fields& out, const Diagnosis& diagnosis) {
  const auto describe_rate = [](Fields& into, const PointRate& rate) {
    into.begin("PointRate");
    into.put("name", rate.name);
    into.put("visits", rate.visits);
    into.put("rate_per_s", rate.per_second);
  };
  out.begin("Checkup", "`suggestions` holds functions for `progress=`, best first.");
  out.put("blocked", diagnosis.is_blocked());
  out.put("points", diagnosis.points, describe_rate);
  out.put("suggestions", diagnosis.suggestions, describe_rate);
}

std::vector<ResultType> result_types() {
  std::vector<ResultType> types;
  const auto add = [&]<class... Results>(void (*describe)(Fields&, const Results&...)) {
    Fields fields(&types);
    describe(fields, Results{}...);
    fields.end();
  };
  add(describe_findings);
  add(describe_verification);
  add(describe_measurement);
  add(describe_pairs);
  add(describe_stacks);
  add(describe_difference);
  add(describe_diagnosis);
  return types;
}

}  // namespace causal::report
