#pragma once

#include "libcausal/base/run_control.h"
#include "libcausal/base/units.h"
#include "libcausal/program/program_options.h"
#include "report/findings/diagnosis.h"

namespace causal::checkup {

/// Runs the program briefly to measure its points. If it reaches none, runs it once more to count the calls of the
/// functions that the first run was seen in.
void run_trials(program::ProgramOptions settings, Nanoseconds longest, const RunControl& control,
                report::Diagnosis& diagnosis);

}  // namespace causal::checkup
