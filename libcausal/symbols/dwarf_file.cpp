#include "libcausal/symbols/dwarf_file.h"

#include <gelf.h>
#include <zstd.h>

#include <new>

namespace causal::symbols {
namespace {

std::string_view name_of_section(Elf* elf, Elf_Scn* section) {
  std::size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  GElf_Shdr header;
  const char* name = gelf_getshdr(section, &header) == nullptr ? nullptr : elf_strptr(elf, names, header.sh_name);
  return name == nullptr ? "" : name;
}

/// Some versions of libdw ask for a section's raw data, and others for its converted data.
void replace_data(Elf_Scn* section, char* bytes, std::size_t size) {
  for (Elf_Data* const data : {elf_getdata(section, nullptr), elf_rawdata(section, nullptr)}) {
    if (data == nullptr) continue;
    data->d_buf = bytes;
    data->d_size = size;
    data->d_type = ELF_T_BYTE;
  }
}

}  // namespace

DwarfFile::DwarfFile(const ElfFile& file) {
  elf_version(EV_CURRENT);
  elf_.reset(elf_begin(file.descriptor(), ELF_C_READ, nullptr));
  if (elf_ == nullptr) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    if (file.is_64_bit()) inflate_zstd(section);
    // libdw would follow this link to a file of any build.
    if (name_of_section(elf_.get(), section) == ".gnu_debugaltlink") replace_data(section, nullptr, 0);
  }
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
}

void DwarfFile::inflate_zstd(Elf_Scn* section) {
  constexpr Elf64_Word kZstd = 2;  // ELFCOMPRESS_ZSTD, which glibc has from 2.37.
  GElf_Shdr header;
  GElf_Chdr packing;
  if (gelf_getshdr(section, &header) == nullptr || gelf_getchdr(section, &packing) == nullptr) return;
  if (packing.ch_type != kZstd || packing.ch_size > UINT32_MAX) return;
  const Elf_Data* const data = elf_getdata(section, nullptr);
  char* const bytes = inflated_.emplace_back(new (std::nothrow) char[packing.ch_size]).get();
  if (bytes == nullptr) return;
  const char* const packed = static_cast<const char*>(data->d_buf) + sizeof packing;
  if (ZSTD_decompress(bytes, packing.ch_size, packed, data->d_size - sizeof packing) != packing.ch_size) return;
  replace_data(section, bytes, packing.ch_size);
  header.sh_size = packing.ch_size;
  header.sh_flags &= ~static_cast<GElf_Xword>(SHF_COMPRESSED);
  gelf_update_shdr(section, &header);
}

std::string_view DwarfFile::section(std::string_view name) const {
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    if (!name_of_section(elf_.get(), section).ends_with(name)) continue;
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data != nullptr && data->d_buf != nullptr) return {static_cast<const char*>(data->d_buf), data->d_size};
  }
  return {};
}

}  // namespace causal::symbols
