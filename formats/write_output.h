#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "formats/load.h"

namespace causal::formats {

/// Writes to the file at `path`, or to `fallback` if that is empty or `-`. A file is replaced only by a whole one, and
/// never if it is one of `inputs` or a profile of ours. Throws `Error`.
void write_output(const std::string& path, const std::vector<ProfileSource>& inputs, std::ostream& fallback,
                  const std::function<void(std::ostream&)>& write);

/// For a page or a picture. `--html perf.txt`, with the page's name forgotten, must not replace that file. Throws
/// `Error`.
void check_markup_output(const std::string& path);

}  // namespace causal::formats
