// What `doctor` found.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace causal::report {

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

  [[nodiscard]] bool is_blocked() const {
    const auto blocks = [](const Finding& finding) { return finding.level == Finding::Level::kBlocked; };
    return std::ranges::any_of(machine, blocks) || std::ranges::any_of(program, blocks);
  }
};

}  // namespace causal::report
