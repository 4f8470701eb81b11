// The other files that describe a file. Each function gives null if there is none, or only one of another build.
#pragma once

#include <filesystem>
#include <memory>

#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {

struct DebugFolders {
  std::string root;  ///< That of the process which has the file, if it is not ours. It is searched first.
  std::string debug = "/usr/lib/debug";
};

bool has_debug_sections(const ElfFile& file);

/// The separate debug file of `file`, which lies at `path`, found by build id or debug link: on this machine, through
/// the servers of DEBUGINFOD_URLS, or in perf's cache.
std::unique_ptr<ElfFile> find_debug_file(const ElfFile& file, const std::filesystem::path& path,
                                         const DebugFolders& folders = {});

/// The file into which dwz has moved what the DWARF of `file` shares with that of others.
std::unique_ptr<ElfFile> find_supplement(const ElfFile& file, const DebugFolders& folders = {});

/// MiniDebugInfo: a file of symbols, packed into the stripped one.
std::unique_ptr<ElfFile> unpack_symbol_file(const ElfFile& file);

/// The linker's build id, or else a checksum of the code.
std::string identify_build(const ElfFile& file);

}  // namespace causal::symbols
