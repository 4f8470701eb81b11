#pragma once

#include "formats/input.h"
#include "formats/load.h"

namespace causal::formats {

/// Tells a file's format by its content and reads it. The result is valid. Errors, those of `open` too, carry `name`.
Profile read_any(const std::string& name, const std::function<ByteSource()>& open, const LoadOptions& options);

}  // namespace causal::formats
