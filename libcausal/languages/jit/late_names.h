// A perf map may be written only at exit. Until then, code is known by its address, as in `[java]+0x7f3a41c8`.
#pragma once

#include <functional>

#include "libcausal/languages/jit/code_map.h"
#include "libcausal/profile/profile.h"

namespace causal::languages {

/// What a line of a runtime's perf map names.
using PerfMapSyntax = std::function<SourceFunction(std::string_view)>;

/// Names such frames of the language of `map` from the perf maps of their processes. Returns whether any got a name.
bool name_from_perf_maps(Profile& profile, CodeMap& map, const PerfMapSyntax& function_in_perf_map);

}  // namespace causal::languages
