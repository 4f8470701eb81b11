// Searches of a whole module. The results hold ELF virtual addresses.
#pragma once

#include <string_view>

#include "libcausal/symbols/matches.h"
#include "libcausal/symbols/module.h"

namespace causal::symbols {

LineMatch find_line(Module& module, std::string_view file_suffix, int line);
std::vector<std::uint64_t> find_statements(Module& module, std::string_view file_suffix, int line);
FunctionMatch find_function(Module& module, std::string_view name);

}  // namespace causal::symbols
