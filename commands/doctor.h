#pragma once

#include <chrono>
#include <ostream>
#include <string>
#include <vector>

#include "commands/program_options.h"
#include "commands/run_control.h"
#include "libcausal/profile/units.h"
#include "report/text_layout.h"

namespace causal {

struct DoctorOptions {
  ProgramOptions program;                       ///< With no command, only the machine is checked.
  Nanoseconds trial = std::chrono::seconds(2);  ///< The longest that each trial run may take; zero for none.
};

struct Finding {
  enum class Level : std::uint8_t { kGood, kLimited, kBlocked };

  Level level;
  std::string subject;
  std::string message;
};

/// A progress point, or a function that could serve as one, as measured in a trial run.
struct PointRate {
  std::string name;
  std::uint64_t visits = 0;
  double per_second = 0;
  double steadiness = 0;  ///< The share of the run in which visits kept coming.
};

struct Diagnosis {
  std::vector<Finding> machine;
  std::vector<Finding> program;
  std::vector<PointRate> points;       ///< Those that the program has.
  std::vector<PointRate> suggestions;  ///< For `--progress`, best first.

  [[nodiscard]] bool is_blocked() const;
};

/// Throws `Error` if the program is missing or cannot be executed.
Diagnosis doctor(const DoctorOptions& options, const RunControl& control = {});

void write_diagnosis(std::ostream& out, const Diagnosis& diagnosis, const TextStyle& style = {});

}  // namespace causal
