#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace causal::process {

/// A line of /proc/PID/maps.
struct Mapping {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::uint64_t header = 0;  ///< Where the start of the same file is mapped; 0 for memory with no file.
  std::uint64_t inode = 0;
  std::string path;
  bool deleted = false;
  bool is_code = false;
  bool is_writable = false;
  std::uint64_t device = 0;
  std::uint64_t offset = 0;
};
using CodeMapping = Mapping;

/// In the order of their addresses. Code that a program has moved in place to other memory, as to huge pages, is given
/// the file that it came from.
std::vector<Mapping> parse_mappings(std::string_view maps);
std::vector<CodeMapping> parse_code_mappings(std::string_view maps);

}  // namespace causal::process
