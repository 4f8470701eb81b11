#pragma once

#include <cstdint>

#include "libcausal/base/descriptor.h"

namespace causal::process {

/// An ELF file with no sections, made of the constant parts of the one that a process has loaded at `header`. Not open
/// if there is none, or it cannot be read.
Descriptor copy_loaded_image(int tid, std::uint64_t header);

}  // namespace causal::process
