#pragma once

#include <string>
#include <string_view>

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

}  // namespace causal::languages::python
