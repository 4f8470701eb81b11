// Files and functions as a user names them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace causal::languages::python {

/// The end of a path. One that names a file of the working folder means that file: packages have a `utils.py` too.
class FileQuery {
 public:
  explicit FileQuery(std::string_view typed);

  [[nodiscard]] bool matches(const std::string& file) const;

 private:
  std::string suffix_;
  bool is_here_;
};

/// `handle`, `Server.handle`, `app.py:handle`, `package.app:handle`, or as in a frame: `Server.handle (app.py)`.
class FunctionQuery {
 public:
  explicit FunctionQuery(std::string_view typed);

  [[nodiscard]] bool matches(const std::string& qualified_name, const std::string& file) const;

 private:
  std::string name_;
  std::vector<FileQuery> files_;  ///< Any of them; none for any file.
};

}  // namespace causal::languages::python
