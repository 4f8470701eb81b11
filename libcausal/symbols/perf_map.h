#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "libcausal/base/code_address.h"

namespace causal::symbols {

/// Where we find the map of a process, which in a container has another /tmp and knows itself by another id.
std::string perf_map_path(int pid);

/// The names that a JIT compiler gives its code, in lines of `START SIZE NAME` with hexadecimal numbers.
class PerfMap {
 public:
  explicit PerfMap(std::string path) : path_(std::move(path)) {}

  /// Reads the whole lines that were added to the file since the last call.
  void refresh();
  /// A later line replaces those that it overlaps, since JITs reuse memory. A malformed one is ignored.
  void add_line(std::string_view line);
  [[nodiscard]] bool empty() const { return code_.empty(); }
  /// Empty if the address has no name.
  [[nodiscard]] std::string_view name_at(std::uint64_t address) const;
  /// The code that has that name.
  [[nodiscard]] AddressRange range_at(std::uint64_t address) const;

 private:
  struct Code {
    std::uint64_t end;
    std::string name;
  };

  std::string path_;
  std::uint64_t bytes_read_ = 0;
  std::map<std::uint64_t, Code> code_;
};

}  // namespace causal::symbols
