// What can be known about a program without running it.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/symbols/interpreter.h"

namespace causal::symbols {

struct ProgramProblem {
  enum class Kind { kStatic, kPrivileged, kForeign, kGo, kNoDebugInformation };

  Kind kind;
  std::string message;  ///< The cause, then the fix on an indented line.

  /// Whether the runtime cannot be loaded into the program, or must not be.
  [[nodiscard]] bool prevents_preload() const { return kind != Kind::kNoDebugInformation; }
};

struct ProgramCheck {
  std::string path;        ///< As found on PATH.
  std::string executable;  ///< The ELF file that will run: `path`, or a script's interpreter.
  bool is_script = false;
  Interpreter interpreter = Interpreter::kNone;  ///< What `executable` is.
  bool starts_programs = false;                  ///< A script, a shell or the like.
  std::vector<std::string> libraries;            ///< Paths of all that the loader will map at the start.
  std::vector<std::string> missing_libraries;    ///< Names that are needed but were not found.
  bool may_load_more_code = false;               ///< It or a library of its own can open libraries or start programs.
  bool has_progress_points = false;              ///< In it or in a library of its own.
  std::vector<ProgramProblem> problems;

  /// Whether a target that is in neither `executable` nor `libraries` is known not to exist.
  [[nodiscard]] bool all_code_is_known() const {
    return !is_script && !may_load_more_code && missing_libraries.empty();
  }
};

/// The parts of the program's environment that decide which files it runs.
struct SearchPaths {
  std::string programs;   ///< PATH
  std::string libraries;  ///< LD_LIBRARY_PATH
  std::string folder;     ///< The working folder; empty for ours.

  static SearchPaths of_this_process();
  /// For a program that starts in `folder`, with `environment` in place of ours.
  static SearchPaths of(const std::optional<std::map<std::string, std::string>>& environment,
                        const std::string& folder);
};

/// Throws `Error` with the status 127 or 126 if the program is missing or cannot be executed.
ProgramCheck check_program(const std::string& program, const SearchPaths& paths = SearchPaths::of_this_process());

}  // namespace causal::symbols
