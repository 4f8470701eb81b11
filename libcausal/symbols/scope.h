// Which code is the user's own, so that time is charged to it and it may become a target.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace causal::symbols {

/// Headers and sources of compilers, the system, Rust's and Node's dependencies, the JDK, and our own progress macros.
bool is_system_source(std::string_view path);
bool is_system_library(std::string_view path);
/// libc and its like, wherever they lie.
bool is_language_runtime(std::string_view path);
bool is_dynamic_loader(std::string_view path);
/// The interpreter, as a program or a library.
bool is_python(std::string_view path);

/// A glob matches a path, any tail of it, or a folder on it. An exclude beats an include. An include that names
/// libraries or system headers adds them to the scope; any other narrows the scope to what it matches.
class Scope {
 public:
  struct Code {
    std::string_view module_path;
    bool is_program = false;
    std::string_view source;            ///< Empty where there is no line information.
    bool module_has_own_lines = false;  ///< Code with no line is then charged to the line that called it.
    bool is_dependency = false;  ///< Of a language's library or an imported package: in scope only if it is asked for.
    bool is_interpreter = false;
  };

  Scope() = default;
  Scope(std::vector<std::string> includes, std::vector<std::string> excludes);

  [[nodiscard]] bool contains(const Code& code) const;
  /// For an interpreted file. An installed one has a `path_in_library`, and an include must name its package or file.
  [[nodiscard]] bool contains_script(std::string_view file, std::optional<std::string_view> path_in_library) const;
  /// Whether a module that is out of scope could be what does a program's work: not libc or its like, and not ruled
  /// out.
  [[nodiscard]] bool may_be_engine(std::string_view module_path) const;

 private:
  std::vector<std::string> includes_;
  std::vector<std::string> excludes_;
  bool narrowed_ = false;
};

}  // namespace causal::symbols
