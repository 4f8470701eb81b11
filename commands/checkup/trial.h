#pragma once

#include "commands/doctor.h"

namespace causal {

/// Runs the program briefly to measure its points. If it reaches none, runs it once more to count the calls of the
/// functions that the first run was seen in.
void run_trials(const DoctorOptions& options, const RunControl& control, Diagnosis& diagnosis);

}  // namespace causal
