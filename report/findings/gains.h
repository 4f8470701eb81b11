// What the experiments found, which all of a report is about.
#pragma once

#include "experiments/verdicts/comparison.h"

namespace causal::report {

using experiments::Analysis, experiments::Comparison, experiments::CurvePoint, experiments::Estimate,
    experiments::Interval, experiments::PointResult, experiments::TargetResult, experiments::Tone, experiments::Verdict;

}  // namespace causal::report
