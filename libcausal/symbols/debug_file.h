#pragma once

#include <filesystem>
#include <memory>

#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {

bool has_debug_sections(const ElfFile& file);

/// The separate debug file of `file`, which lies at `path`, found by build id or debug link: on this machine, or
/// through the servers of DEBUGINFOD_URLS. Null if there is none, or only one of another build.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const std::filesystem::path& path,
                                         const std::filesystem::path& debug_root = "/usr/lib/debug");

/// The linker's build id, or else a checksum of the code.
std::string identify_build(const ElfFile& file);

}  // namespace causal::symbols
