#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "libcausal/languages/python/objects/layout.h"
#include "libcausal/process/mappings.h"

namespace causal::languages::python {

/// Finds the interpreters of processes, reading each file once.
class Builds {
 public:
  /// Nothing unless the process has one whose frames can be read.
  std::optional<Build> find(int tid);
  /// Why others could not be.
  [[nodiscard]] const std::set<std::string>& refusals() const { return refusals_; }

 private:
  /// Counted from the file's header.
  const std::optional<Exports>& exports_of(int tid, const process::Mapping& mapping);

  std::map<std::pair<std::uint64_t, std::string>, std::optional<Exports>> exports_;  ///< By inode and path.
  std::set<std::string> refusals_;
};

}  // namespace causal::languages::python
