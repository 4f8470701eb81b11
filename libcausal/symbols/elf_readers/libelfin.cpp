#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>
#include <elf/elf++.hh>
#include <list>

#include "libcausal/symbols/elf_tables.h"

namespace causal::symbols {
namespace {

class CopyingLoader : public elf::loader {
 public:
  explicit CopyingLoader(int descriptor) : descriptor_(descriptor) { fstat(descriptor, &status_); }

  const void* load(off_t offset, std::size_t size) override {
    if (size > static_cast<std::size_t>(status_.st_size)) throw elf::format_error("a table is larger than the file");
    // libelfin reads a whole entry even where a damaged header gives the table a shorter one.
    std::string& piece = pieces_.emplace_back(size + sizeof(Elf64_Shdr), '\0');
    if (pread(descriptor_, piece.data(), size, offset) != static_cast<ssize_t>(size)) {
      throw elf::format_error("the file ends early");
    }
    return piece.data();
  }

 private:
  int descriptor_;
  struct stat status_ {};
  std::list<std::string> pieces_;
};

/// libelfin's sections and segments share ownership of the file that owns them; this breaks that cycle.
struct ParsedElf : elf::elf {
  explicit ParsedElf(int descriptor) : ::elf::elf(std::make_shared<CopyingLoader>(descriptor)) {}
  ~ParsedElf() {
    const_cast<std::vector<::elf::section>&>(sections()).clear();
    const_cast<std::vector<::elf::segment>&>(segments()).clear();
  }
};

}  // namespace

ElfHeaders read_elf_headers(int descriptor) {
  ElfHeaders headers;
  try {
    const ParsedElf parsed(descriptor);
    headers = {true, parsed.get_hdr().ei_class == elf::elfclass::_64, parsed.get_hdr().machine};
    for (const elf::segment& segment : parsed.segments()) {
      const auto& header = segment.get_hdr();
      headers.segments.push_back({static_cast<std::uint32_t>(header.type), static_cast<std::uint32_t>(header.flags),
                                  header.vaddr, header.offset, header.filesz});
    }
    for (const elf::section& section : parsed.sections()) {
      const auto& header = section.get_hdr();
      headers.sections.push_back({section.get_name(), static_cast<std::uint32_t>(header.type),
                                  static_cast<std::uint64_t>(header.flags), header.addr, header.offset, header.size,
                                  header.entsize});
    }
  } catch (const std::exception&) {
    // Damaged sections alone do not stop a program from running.
  }
  return headers;
}

std::vector<ElfSymbol> read_elf_symbols(int descriptor, std::size_t section) {
  std::vector<ElfSymbol> symbols;
  try {
    const ParsedElf parsed(descriptor);
    const elf::section& entries = parsed.sections().at(section);
    if (entries.get_hdr().link >= parsed.sections().size() || entries.size() % sizeof(Elf64_Sym) != 0) return symbols;
    for (const elf::sym& symbol : entries.as_symtab()) {
      const auto& data = symbol.get_data();
      symbols.push_back({symbol.get_name(), data.value, data.size, static_cast<std::uint8_t>(data.type()),
                         static_cast<int>(data.shnxd) != SHN_UNDEF, data.binding() == elf::stb::local});
    }
  } catch (const std::exception&) {
    // The symbols before the damage are still good.
  }
  return symbols;
}

}  // namespace causal::symbols
