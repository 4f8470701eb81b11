#pragma once

#include "commands/options/common.h"
#include "libcausal/base/run_control.h"
#include "report/findings/diagnosis.h"

namespace causal::commands {

struct DoctorOptions {
  program::ProgramOptions program;              ///< With no command, only the machine is checked.
  Nanoseconds trial = std::chrono::seconds(2);  ///< The longest that each trial run may take; zero for none.
  bool no_trial = false;
};

Syntax syntax_of(DoctorOptions& options);

/// Throws `Error` if the program is missing or cannot be executed.
report::Diagnosis doctor(const DoctorOptions& options, const RunControl& control = {});

}  // namespace causal::commands
