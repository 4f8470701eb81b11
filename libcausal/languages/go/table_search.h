// Finding Go's table of functions in a file that may have no symbols.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/symbols/elf_file.h"

namespace causal::languages::go {

constexpr std::uint32_t kMagicOfGo118 = 0xfffffff0;
constexpr std::uint32_t kMagicOfGo120 = 0xfffffff1;

struct FoundTable {
  std::string bytes;
  std::uint64_t text = 0;  ///< The address from which entries are counted.
  /// One of these is the address from which functions' other data are counted.
  std::vector<std::uint64_t> data_candidates;
};

std::optional<FoundTable> find_table(const symbols::ElfFile& file);

}  // namespace causal::languages::go
