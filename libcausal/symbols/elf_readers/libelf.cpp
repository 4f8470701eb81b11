#include <gelf.h>

#include <memory>

#include "libcausal/symbols/elf_tables.h"

namespace causal::symbols {
namespace {

std::unique_ptr<Elf, int (*)(Elf*)> parse(int descriptor) {
  elf_version(EV_CURRENT);
  return {elf_begin(descriptor, ELF_C_READ, nullptr), elf_end};
}

std::vector<ElfSegment> segments_of(Elf* elf) {
  std::vector<ElfSegment> segments;
  GElf_Phdr header;
  for (int index = 0; gelf_getphdr(elf, index, &header) != nullptr; ++index) {
    segments.push_back({header.p_type, header.p_flags, header.p_vaddr, header.p_offset, header.p_filesz});
  }
  return segments;
}

std::vector<ElfSection> sections_of(Elf* elf) {
  std::vector<ElfSection> sections;
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  for (std::size_t index = 0; gelf_getshdr(elf_getscn(elf, index), &header) != nullptr; ++index) {
    const char* const name = elf_strptr(elf, names, header.sh_name);
    if (name == nullptr) break;
    sections.push_back(
        {name, header.sh_type, header.sh_flags, header.sh_addr, header.sh_offset, header.sh_size, header.sh_entsize});
  }
  return sections;
}

}  // namespace

ElfHeaders read_elf_headers(int descriptor) {
  const auto elf = parse(descriptor);
  GElf_Ehdr header;
  if (gelf_getehdr(elf.get(), &header) == nullptr) return {};
  return {true, header.e_ident[EI_CLASS] == ELFCLASS64, header.e_machine, segments_of(elf.get()),
          sections_of(elf.get())};
}

std::vector<ElfSymbol> read_elf_symbols(int descriptor, std::size_t section) {
  const auto elf = parse(descriptor);
  Elf_Scn* const table = elf_getscn(elf.get(), section);
  GElf_Shdr header;
  if (gelf_getshdr(table, &header) == nullptr) return {};
  Elf_Data* const entries = elf_getdata(table, nullptr);
  std::vector<ElfSymbol> symbols;
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(entries, index, &symbol) != nullptr; ++index) {
    const char* const name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
    if (name == nullptr) break;
    symbols.push_back({name, symbol.st_value, symbol.st_size, static_cast<std::uint8_t>(GELF_ST_TYPE(symbol.st_info)),
                       symbol.st_shndx != SHN_UNDEF, GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return symbols;
}

}  // namespace causal::symbols
