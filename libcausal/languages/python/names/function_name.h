// The ways to name a Python function. Pure.
#pragma once

#include <string_view>

#include "libcausal/protocol/function_searches.h"

namespace causal::languages::python {

/// `handle`, `Server.handle`, `app.py:handle`, `package.module:handle`, `package.module.handle`, or as a frame is
/// named: `Server.handle (app.py)`.
struct FunctionName {
  std::string_view function;
  std::string_view place;  ///< The end of a path, or a module; empty for any.
  bool is_whole = false;   ///< `function` leaves no class out.

  static FunctionName parse(std::string_view typed);

  /// False for what can only be meant for compiled code, such as `ns::f` or `a.c:7`.
  [[nodiscard]] bool is_plausible() const;
  /// Whether it says more than the word after `def`.
  [[nodiscard]] bool is_qualified() const;
  /// The quick test: the words after `def` agree.
  [[nodiscard]] bool is_namesake(std::string_view qualified_name) const;
  /// They agree but for a slip of the fingers.
  [[nodiscard]] bool resembles(std::string_view qualified_name) const;
  /// `main` is the path or module that `__main__` stands for.
  [[nodiscard]] bool matches(std::string_view qualified_name, std::string_view path, std::string_view main = {}) const;
};

struct Provenance {
  protocol::Origin origin;
  std::string_view path_in_library;  ///< From the folder that `import` searches; empty for the user's own code.
};

/// Goes by the look of the path, since a compiled module remembers where it was built and not where it is.
Provenance provenance_of(std::string_view path);

}  // namespace causal::languages::python
