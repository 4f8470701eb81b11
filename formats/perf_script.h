// The text that `perf script` prints.
#pragma once

#include "formats/input.h"
#include "formats/load.h"

namespace causal::formats {

bool is_perf_script_line(std::string_view line);
Profile read_perf_script(Input& input, const LoadOptions& options);

}  // namespace causal::formats
