#pragma once

#include <optional>
#include <string>

#include "libcausal/base/descriptor.h"
#include "libcausal/process/mappings.h"

namespace causal::process {

/// The mapping of a file that holds `address` in a live process.
std::optional<Mapping> file_mapping_at(int tid, std::uint64_t address);

/// The very file that is mapped, never one that has taken its path. If that is deleted and out of reach, a copy of what
/// was loaded of it, which still has its build id, unwind tables and exported symbols.
Descriptor open_mapped_file(int tid, const Mapping& mapping);

/// A regular file, for reading. To open a pipe or a device could block us, or do more.
Descriptor open_regular_file(const std::string& path);

/// The root folder of a process; not open if it sees the same files as we do.
Descriptor open_foreign_root(int tid);

/// Leads to the same file while the descriptor is open. Empty if it is not.
std::string path_through(const Descriptor& file);

}  // namespace causal::process
