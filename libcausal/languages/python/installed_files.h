#pragma once

#include <optional>
#include <string_view>

namespace causal::languages::python {

/// Nothing for the user's own files. For those of the standard library and of installed packages, and for code that
/// has no file, the path from the folder that `import` searches.
std::optional<std::string_view> path_in_library(std::string_view file);

}  // namespace causal::languages::python
