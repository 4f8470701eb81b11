#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace causal::process {

/// An executable line of /proc/PID/maps.
struct CodeMapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t header = 0;  ///< Where the start of the same file is mapped; 0 for code with no file.
  std::uint64_t inode = 0;
  std::string path;
  bool deleted = false;
};

/// In the order of their addresses.
std::vector<CodeMapping> parse_code_mappings(std::string_view maps);

}  // namespace causal::process
