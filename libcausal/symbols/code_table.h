#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "libcausal/profile/stacks.h"

namespace causal::symbols {

class ElfFile;
class StackWalker;

/// A language's own table of the code in an ELF file. It is preferred to symbols and DWARF, which may be stripped.
class CodeTable {
 public:
  virtual ~CodeTable() = default;
  /// Innermost first, with no module or scope. None for an address that it does not cover.
  virtual std::vector<Frame> frames_at(std::uint64_t address) = 0;
  /// Whether a source belongs to the language, or to a package that the user only imports.
  [[nodiscard]] virtual bool is_dependency(std::string_view source) const = 0;
  /// Null where the usual unwind tables do.
  virtual StackWalker* walker() = 0;
};

/// Gives null for a file with no such table. The file outlives the table.
using CodeTableReader = std::unique_ptr<CodeTable> (*)(const ElfFile&);

}  // namespace causal::symbols
