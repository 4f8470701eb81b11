#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "libcausal/process/mappings.h"
#include "libcausal/symbols/elf_file.h"

namespace causal::languages {

/// What a file that a process has loaded exports under names that begin with one of `prefixes`.
class Exports {
 public:
  Exports(int pid, const process::Mapping& mapping, std::initializer_list<std::string_view> prefixes);

  [[nodiscard]] bool empty() const { return addresses_.empty(); }
  /// Null if it cannot be read.
  [[nodiscard]] const symbols::ElfFile* file() const { return file_.get(); }
  /// In the process; 0 if there is no such name.
  [[nodiscard]] std::uint64_t address_of(std::string_view name) const;
  /// The value of the first `int` whose name begins so, from the file.
  [[nodiscard]] int constant(std::string_view start, int otherwise = 0) const;

 private:
  std::unique_ptr<symbols::ElfFile> file_;
  std::uint64_t bias_ = 0;
  std::map<std::string, std::uint64_t, std::less<>> addresses_;
};

}  // namespace causal::languages
