#pragma once

#include <memory>

#include "libcausal/symbols/code_table.h"

namespace causal::languages::go {

/// Names and unwinds the Go code in a file, also a stripped one. Null if there is none, or it is older than Go 1.18.
std::unique_ptr<symbols::CodeTable> read_go_table(const symbols::ElfFile& file);

}  // namespace causal::languages::go
