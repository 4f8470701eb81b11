#pragma once

#include <elfutils/libdw.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/symbols/elf_file.h"
#include "libcausal/symbols/line_program.h"
#include "libcausal/symbols/range_index.h"

namespace causal::symbols {

/// Is given a function, type or namespace, and the one that it is declared in or null.
using ScopeVisitor = std::function<void(const Dwarf_Die& inner, const Dwarf_Die* outer)>;
void visit_scopes(Dwarf_Die root, const ScopeVisitor& visit);

/// The ranges of an entry, less those that the linker discarded.
std::vector<AddressRange> live_ranges(Dwarf_Die entry, const ElfFile& file);
/// The abstract origin of a copy, or the declaration of a definition.
std::optional<Dwarf_Die> origin_of(Dwarf_Die entry);
/// These also look in the entry's origins. Null or empty if there is none.
Dwarf_Attribute* find_attribute(Dwarf_Die entry, unsigned name, Dwarf_Attribute& result);
std::string_view text_attribute(Dwarf_Die entry, unsigned name);
std::optional<std::uint64_t> number_attribute(Dwarf_Die entry, unsigned name);
/// The normalised path of a source that the unit of `root` names.
std::string source_path(Dwarf_Die root, std::string_view name);

/// One compilation unit. Each of its tables is built when it is first asked for.
class DebugUnit {
 public:
  DebugUnit(Dwarf_Die root, const ElfFile& file, std::string_view line_section)
      : root_(root), file_(&file), line_section_(line_section) {}

  [[nodiscard]] std::string main_source() const;
  [[nodiscard]] bool is_from_gcc();
  /// Normalised, by file number.
  const std::vector<std::string>& sources();
  const std::vector<LineRow>& lines();
  /// The functions that have code.
  const RangeIndex<Dwarf_Die>& functions();

 private:
  /// The root of the unit's entries, which may lie in a `.dwo` file.
  Dwarf_Die content();

  Dwarf_Die root_;
  const ElfFile* file_;
  std::string_view line_section_;
  std::optional<std::vector<std::string>> sources_;
  std::optional<std::vector<LineRow>> lines_;
  std::optional<RangeIndex<Dwarf_Die>> functions_;
};

/// Deeper nesting of entries is taken for damage.
inline constexpr int kDeepestEntry = 500;
/// Ends a cycle of references in damaged DWARF.
inline constexpr int kLongestReferenceChain = 32;

}  // namespace causal::symbols
