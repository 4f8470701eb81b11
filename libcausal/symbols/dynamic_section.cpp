// What a file tells the loader. It is there even if the section headers are not.
#include <elf.h>

#include <algorithm>
#include <array>
#include <map>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/elf_file.h"

namespace causal::symbols {
namespace {

using Tags = std::multimap<std::int64_t, std::uint64_t>;

Tags tags_of(const ElfFile& file) {
  Tags tags;
  const ElfFile::Segment* segment = file.segment(PT_DYNAMIC);
  if (segment == nullptr || !file.is_64_bit()) return tags;
  const std::string bytes = file.read(segment->offset, segment->size);
  for (ByteReader reader(bytes); !reader.done();) {
    const auto entry = reader.read<Elf64_Dyn>();
    if (entry.d_tag == DT_NULL) break;
    tags.emplace(entry.d_tag, entry.d_un.d_val);
  }
  return tags;
}

std::uint64_t value_of(const Tags& tags, std::int64_t tag) {
  const auto found = tags.find(tag);
  return found == tags.end() ? 0 : found->second;
}

std::string_view text_at(std::string_view strings, std::uint64_t offset) {
  return ByteReader(strings.substr(std::min(offset, strings.size()))).c_string();
}

/// Only the hash table tells. In GNU's, the chain of the last bucket ends with the last symbol.
std::uint64_t count_symbols(const ElfFile& file, const Tags& tags) {
  if (tags.contains(DT_HASH)) {
    return ByteReader(file.read_at_address(value_of(tags, DT_HASH) + 4, 4)).read<std::uint32_t>();
  }
  if (!tags.contains(DT_GNU_HASH)) return 0;
  const std::string bytes = file.read_at_address(value_of(tags, DT_GNU_HASH), file.size());
  ByteReader table(bytes);
  const auto [buckets, first_hashed, filter_words, shift] = table.read<std::array<std::uint32_t, 4>>();
  table.take(8ULL * filter_words);
  std::uint64_t last = 0;
  for (ByteReader starts(table.take(4ULL * buckets)); !starts.done();) {
    last = std::max<std::uint64_t>(last, starts.read<std::uint32_t>());
  }
  if (last < first_hashed) return first_hashed;
  table.take(4 * (last - first_hashed));
  while (!table.done() && table.read<std::uint32_t>() % 2 == 0) ++last;
  return last + 1;
}

}  // namespace

ElfFile::Dynamic ElfFile::dynamic() const {
  constexpr std::uint64_t kLongestPathList = 1 << 15;
  Dynamic result;
  const Tags tags = tags_of(*this);
  if (!tags.contains(DT_STRTAB)) return result;
  const auto text = [&](std::uint64_t offset) {
    return std::string(text_at(read_at_address(value_of(tags, DT_STRTAB) + offset, kLongestPathList), 0));
  };
  for (const auto& [tag, value] : tags) {
    if (tag == DT_NEEDED) result.needed.push_back(text(value));
    if (tag == DT_SONAME) result.soname = text(value);
    if (tag == DT_RPATH) result.rpath = text(value);
    if (tag == DT_RUNPATH) result.runpath = text(value);
  }
  return result;
}

std::vector<ElfFile::Symbol> ElfFile::loader_symbols() const {
  const Tags tags = tags_of(*this);
  const std::string names = read_at_address(value_of(tags, DT_STRTAB), value_of(tags, DT_STRSZ));
  const std::string table = read_at_address(value_of(tags, DT_SYMTAB), count_symbols(*this, tags) * sizeof(Elf64_Sym));
  std::vector<Symbol> symbols;
  for (ByteReader reader(table); !reader.done();) {
    const auto symbol = reader.read<Elf64_Sym>();
    symbols.push_back({std::string(text_at(names, symbol.st_name)), symbol.st_value, symbol.st_size,
                       static_cast<std::uint8_t>(ELF64_ST_TYPE(symbol.st_info)), symbol.st_shndx != SHN_UNDEF,
                       ELF64_ST_BIND(symbol.st_info) == STB_LOCAL});
  }
  return symbols;
}

}  // namespace causal::symbols
