// What to call a function where there is little room. Its own name is the last thing to go.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace causal::report {

/// Ever shorter: without parameters and template arguments, with one scope, with none. Empty if there is no shorter
/// form.
std::vector<std::string> shorter_names(std::string_view function);

/// The longest form that fits, or else the start of the shortest. assets/names.js chooses in the same way.
std::string fitting_name(std::string_view function, std::size_t width);

}  // namespace causal::report
