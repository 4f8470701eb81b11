#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/program/point_meter.h"

namespace causal::program {

/// The names of `--progress` as Python functions. Interpreters count every function that a name may mean, by origin,
/// and this chooses among those counts and that of the compiled function: the user's own code as soon as it has the
/// name, or else the first to be called of a package, the standard library and compiled code.
class PythonProbes {
 public:
  /// What the search of the ELF files has found.
  struct Compiled {
    std::string module;  ///< Empty for nothing.
    bool is_own = false;
  };

  PythonProbes(protocol::Shared& shared, PointMeter& points);

  /// Does nothing for a name that no Python function can have.
  void add(const std::string& name, std::uint32_t point);
  /// Call it once, before the program starts.
  void publish();
  /// `elapsed` is the time since the run began; nothing once the program has ended.
  void choose(std::optional<Nanoseconds> elapsed);

  /// Whether the point is a Python function's, so that its compiled namesake no longer matters.
  [[nodiscard]] bool has(std::uint32_t point) const;
  /// What the user must know of the choice, or of the absence of any function. Nothing in a program without Python.
  [[nodiscard]] std::vector<std::string> remarks(std::uint32_t point, const Compiled& compiled) const;

 private:
  struct Search {
    std::string name;
    std::uint32_t point = 0;
    protocol::FunctionSearch* shared = nullptr;
    protocol::Origin chosen = protocol::kOrigins;  ///< That stands for compiled code.
    bool has_changed_late = false;                 ///< The profile has visits of an earlier choice.
  };

  [[nodiscard]] const Search* find(std::uint32_t point) const;
  [[nodiscard]] std::uint64_t visits_of(std::uint32_t counter) const;
  bool is_importing(Nanoseconds elapsed);
  void improve_choice(Search& search);
  [[nodiscard]] std::string explain_absence(const Search& search) const;

  protocol::Shared& shared_;
  PointMeter& points_;
  std::vector<Search> searches_;
  std::vector<std::uint64_t> earlier_visits_;  ///< By counter: what earlier profilers had counted under standby.
  std::uint32_t code_searched_ = 0;
  Nanoseconds imports_end_{};
};

/// Whether the frame is that of a `def`, whose name `--progress` takes as it is.
bool is_python_function(const Frame& frame);

/// Throws `Error` if `name` is a line of a Python file.
void refuse_python_line(const std::string& name);

}  // namespace causal::program
