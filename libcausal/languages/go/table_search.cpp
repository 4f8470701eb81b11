#include "libcausal/languages/go/table_search.h"

#include <elf.h>

#include <algorithm>
#include <span>

#include "libcausal/symbols/byte_reader.h"

namespace causal::languages::go {
namespace {

// Words of the runtime's `moduledata`. The first points to the table, and the next to the names in that.
constexpr std::size_t kNamesWord = 1;
constexpr std::size_t kFunctionListWord = 16;
constexpr std::size_t kTextWord = 22;
constexpr std::size_t kFirstCandidateWord = 38;
constexpr std::size_t kModuleWords = 48;
constexpr std::uint64_t kHeaderSize = 72;

void relocate(const symbols::ElfFile& file, std::uint64_t address, std::span<std::uint64_t> words) {
  for (const char* section : {".rela", ".rela.dyn"}) {
    const std::string relocations = file.read_section(section);
    for (symbols::ByteReader reader(relocations); !reader.done();) {
      const auto relocation = reader.read<Elf64_Rela>();
      const std::uint64_t index = (relocation.r_offset - address) / sizeof(std::uint64_t);
      if (index < words.size() && ELF64_R_SYM(relocation.r_info) == 0) words[index] = relocation.r_addend;
    }
  }
}

/// As the loader would leave them at the file's own addresses.
std::vector<std::uint64_t> read_words(const symbols::ElfFile& file, const symbols::ElfFile::Section& section) {
  const std::string bytes = file.read(section.offset, section.size);
  std::vector<std::uint64_t> words(bytes.size() / sizeof(std::uint64_t));
  std::ranges::copy(std::as_bytes(std::span(bytes)).first(std::span(words).size_bytes()),
                    std::as_writable_bytes(std::span(words)).begin());
  relocate(file, section.address, words);
  return words;
}

bool is_table_at(const symbols::ElfFile& file, std::uint64_t address) {
  const auto magic = symbols::ByteReader(file.read_at_address(address, sizeof kMagicOfGo118)).read<std::uint32_t>();
  return magic == kMagicOfGo118 || magic == kMagicOfGo120;
}

/// The functions' records come last. They are the slice before their list, which starts at the same place.
std::optional<FoundTable> table_of(const symbols::ElfFile& file, std::span<const std::uint64_t, kModuleWords> module) {
  constexpr std::size_t kRecordsWord = kFunctionListWord - 3;
  const std::uint64_t table = module.front();
  // Linkers pad the header.
  const bool has_shape = module[kNamesWord] - (table + kHeaderSize) < kHeaderSize &&
                         module[kRecordsWord] == module[kFunctionListWord] && module[kRecordsWord] > table;
  if (!has_shape || !is_table_at(file, table)) return std::nullopt;
  return FoundTable{.bytes = file.read_at_address(table, module[kRecordsWord] + module[kRecordsWord + 1] - table),
                    .text = module[kTextWord],
                    .data_candidates = {module.begin() + kFirstCandidateWord, module.end()}};
}

}  // namespace

/// The table has no section of its own in every kind of build, but the runtime's record of the module points to it.
std::optional<FoundTable> find_table(const symbols::ElfFile& file) {
  if (!file.is_native()) return std::nullopt;
  for (const char* name : {".go.module", ".noptrdata"}) {
    const symbols::ElfFile::Section* section = file.section(name);
    if (section == nullptr) continue;
    const std::vector<std::uint64_t> words = read_words(file, *section);
    for (std::span rest(words); rest.size() >= kModuleWords; rest = rest.subspan(1)) {
      if (std::optional<FoundTable> table = table_of(file, rest.first<kModuleWords>())) return table;
    }
  }
  return std::nullopt;
}

}  // namespace causal::languages::go
