// All that we ask of an ELF library. `elf_readers/` answers with libelfin, and with libelf for systems that lack it.
#pragma once

#include <elf.h>

#include <cstdint>
#include <string>
#include <vector>

namespace causal::symbols {

struct ElfSegment {
  std::uint32_t type;
  std::uint32_t flags;
  std::uint64_t address;
  std::uint64_t offset;
  std::uint64_t size;  ///< In the file.
};

struct ElfSection {
  std::string name;
  std::uint32_t type;
  std::uint64_t flags;
  std::uint64_t address;
  std::uint64_t offset;
  std::uint64_t size;
  std::uint64_t entry_size;
};

struct ElfSymbol {
  std::string name;
  std::uint64_t address;
  std::uint64_t size;
  std::uint8_t type;
  bool is_defined;
  bool is_local;
  bool is_function = type == STT_FUNC;
};

struct ElfHeaders {
  bool is_elf = false;
  bool is_64_bit = false;
  std::uint16_t machine = 0;
  std::vector<ElfSegment> segments;
  std::vector<ElfSection> sections;
};

// These read the file, never map it, and give what comes before any damage.
ElfHeaders read_elf_headers(int descriptor);
/// The entries of the section of a 64-bit file that has this index.
std::vector<ElfSymbol> read_elf_symbols(int descriptor, std::size_t section);

}  // namespace causal::symbols
