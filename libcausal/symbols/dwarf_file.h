#pragma once

#include <elfutils/libdw.h>

#include <memory>
#include <string_view>
#include <vector>

#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {

/// A file as libdw has opened it. Inflates the zstd sections, which libdw does only from 0.189, and by choice of build.
class DwarfFile {
 public:
  DwarfFile() = default;
  explicit DwarfFile(const ElfFile& file);

  /// Null if the file has no DWARF.
  [[nodiscard]] Dwarf* dwarf() const { return dwarf_.get(); }
  /// The inflated bytes of the section whose name ends so, such as `debug_line`.
  [[nodiscard]] std::string_view section(std::string_view name) const;

 private:
  void inflate_zstd(Elf_Scn* section);

  std::vector<std::unique_ptr<char[]>> inflated_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_{nullptr, elf_end};
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_{nullptr, dwarf_end};
};

}  // namespace causal::symbols
