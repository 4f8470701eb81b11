#include "libcausal/symbols/symbol_table.h"

#include <elf.h>

#include <map>
#include <tuple>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/debug_file.h"
#include "libcausal/symbols/x86_64.h"

namespace causal::symbols {
namespace {

std::vector<AddressRange> unwind_ranges_of(const ElfFile& file) {
  if (const auto* section = file.section(".eh_frame")) {
    return parse_unwind_ranges(file.read_section(".eh_frame"), section->address);
  }
  const ElfFile::Segment* header = file.segment(PT_GNU_EH_FRAME);
  if (header == nullptr) return {};
  const std::uint64_t start = header->address + 4 + ByteReader(file.read(header->offset + 4, 4)).read<std::int32_t>();
  return parse_unwind_ranges(file.read_at_address(start, file.size()), start);
}

std::map<std::uint64_t, std::string> imports_by_slot(const ElfFile& file) {
  const std::vector<ElfFile::Symbol> symbols = file.symbols(".dynsym");
  const std::string relocations = file.read_section(".rela.plt") + file.read_section(".rela.dyn");
  std::map<std::uint64_t, std::string> imports;
  for (ByteReader reader(relocations); !reader.done();) {
    const auto relocation = reader.read<Elf64_Rela>();
    const std::uint64_t index = ELF64_R_SYM(relocation.r_info);
    if (index != 0 && index < symbols.size()) imports.emplace(relocation.r_offset, symbols[index].name);
  }
  return imports;
}

std::vector<SymbolTable::Entry> linkage_stubs(const ElfFile& file) {
  std::vector<SymbolTable::Entry> stubs;
  if (file.machine() != EM_X86_64) return stubs;
  const auto imports = imports_by_slot(file);
  for (const char* name : {".plt", ".plt.sec", ".plt.got"}) {
    const ElfFile::Section* section = file.section(name);
    if (section == nullptr) continue;
    const std::string code = file.read_section(name);
    const std::uint64_t size = section->entry_size == 8 ? 8 : 16;
    for (std::uint64_t offset = 0; offset < code.size(); offset += size) {
      const std::uint64_t address = section->address + offset;
      const auto import = imports.find(x86_64::stub_slot(std::string_view(code).substr(offset, size), address));
      stubs.push_back({{address, address + size}, {import == imports.end() ? "" : import->second, true}});
    }
  }
  return stubs;
}

std::string_view hot_name_of(std::string_view symbol) { return symbol.substr(0, symbol.rfind(".cold")); }

struct CodeSymbol : ElfFile::Symbol {
  std::string source;
  bool is_of_whole_table;  ///< What lies between it and the next symbol is then its own.
};

void add_code_symbols(std::vector<ElfFile::Symbol> table, bool is_whole, const ElfFile& file,
                      std::vector<CodeSymbol>& symbols) {
  std::string source;
  for (ElfFile::Symbol& symbol : table) {
    if (symbol.type == STT_FILE) source = symbol.name;
    // Assembly need not give its functions a type. Its local labels, though, are mostly those of loops.
    const bool is_function = symbol.is_function || (symbol.type == STT_NOTYPE && (!symbol.is_local || symbol.size > 0));
    if (!is_function || !symbol.is_defined || symbol.name.empty() || !file.is_code(symbol.address)) continue;
    const bool is_local = symbol.is_local;
    symbols.push_back({std::move(symbol), is_local ? source : "", is_whole});
  }
}

/// By falling address.
std::vector<CodeSymbol> code_symbols(const ElfFile& file, const ElfFile* debug_file) {
  std::vector<CodeSymbol> symbols;
  add_code_symbols(file.symbols(".symtab"), true, file, symbols);
  if (symbols.empty() && debug_file != nullptr) add_code_symbols(debug_file->symbols(".symtab"), true, file, symbols);
  if (const auto packed = symbols.empty() ? unpack_symbol_file(file) : nullptr) {
    add_code_symbols(packed->symbols(".symtab"), false, file, symbols);
  }
  add_code_symbols(file.symbols(".dynsym"), false, file, symbols);
  // The index prefers the last of several aliases: `malloc` must come after `__libc_malloc`.
  const auto order = [](const CodeSymbol& symbol) {
    return std::tuple(symbol.address, symbol.size == 0, symbol.name.find_first_not_of('_'), symbol.is_local,
                      symbol.name.size(), std::string_view(symbol.name));
  };
  std::sort(symbols.begin(), symbols.end(), [&](const auto& a, const auto& b) { return order(a) > order(b); });
  return symbols;
}

}  // namespace

std::vector<AddressRange> parse_unwind_ranges(std::string_view eh_frame, std::uint64_t address) {
  std::vector<AddressRange> ranges;
  for (ByteReader entries(eh_frame); !entries.done();) {
    const auto length = entries.read<std::uint32_t>();
    if (length == 0) break;
    const std::uint64_t start_field = address + (eh_frame.size() - entries.remaining()) + 4;
    ByteReader entry(entries.take(length));
    if (entry.read<std::uint32_t>() == 0) continue;  // What entries have in common, not a function.
    // Assemblers write the start as 4 relative bytes, except in the large code model, whose entries then miss the code.
    const std::uint64_t start = start_field + entry.read<std::int32_t>();
    ranges.push_back({start, start + entry.read<std::uint32_t>()});
  }
  return ranges;
}

SymbolTable::SymbolTable(const ElfFile& file, const ElfFile* debug_file) {
  std::vector<Entry> entries;
  for (const AddressRange& range : unwind_ranges_of(file)) {
    if (file.is_code(range.begin)) entries.push_back({range, {}});
  }
  unnamed_ = RangeIndex<Function>(std::move(entries));

  entries = linkage_stubs(file);
  std::map<std::uint64_t, Function> sizeless;
  for (CodeSymbol& symbol : code_symbols(file, debug_file)) {
    AddressRange range{symbol.address, symbol.address + symbol.size};
    const Entry* unwound = symbol.size == 0 ? unnamed_.find(symbol.address) : nullptr;
    if (unwound != nullptr && unwound->range.begin == symbol.address) range = unwound->range;
    Function function{std::move(symbol.name), false, std::move(symbol.source)};
    if (range.begin < range.end) {
      entries.push_back({range, std::move(function)});
    } else if (symbol.is_of_whole_table) {
      sizeless[range.begin] = std::move(function);
    }
  }
  named_ = RangeIndex<Function>(std::move(entries));
  add_sizeless(std::move(sizeless), file);
  find_cold_parts();
}

void SymbolTable::find_cold_parts() {
  for (const auto& [range, function] : named()) {
    if (const std::string_view name = hot_name_of(function.symbol); !function.is_stub && name != function.symbol)
      split_[std::string(name)].cold.push_back(range);
  }
  for (const auto& [range, function] : named()) {
    const auto split = function.is_stub ? split_.end() : split_.find(function.symbol);
    if (split != split_.end() && std::ranges::count(split->second.hot, range) == 0) split->second.hot.push_back(range);
  }
}

void SymbolTable::add_sizeless(std::map<std::uint64_t, Function> sizeless, const ElfFile& file) {
  std::erase_if(sizeless, [&](const auto& symbol) { return find(symbol.first) != nullptr; });
  if (sizeless.empty()) return;
  std::vector<Entry> entries = named_.entries();
  for (const auto& [begin, symbol] : sizeless) {
    std::uint64_t end = std::ranges::upper_bound(file.code(), begin, {}, &AddressRange::end)->end;
    if (const auto next = sizeless.upper_bound(begin); next != sizeless.end()) end = std::min(end, next->first);
    if (const std::uint64_t next = next_start(begin); next != 0) end = std::min(end, next);
    entries.push_back({{begin, end}, symbol});
  }
  named_ = RangeIndex<Function>(std::move(entries));
}

std::span<const SymbolTable::Entry> SymbolTable::starting_with(const Entry& entry) const {
  const auto is_earlier = [](const Entry& a, const Entry& b) { return a.range.begin < b.range.begin; };
  const auto [first, last] = std::equal_range(named().begin(), named().end(), entry, is_earlier);
  return {first, last};
}

const SymbolTable::Entry* SymbolTable::find(std::uint64_t address) const {
  const Entry* entry = named_.find(address);
  return entry != nullptr ? entry : unnamed_.find(address);
}

std::vector<AddressRange> SymbolTable::parts_of(const Entry& part) const {
  const auto split = part.value.is_stub ? split_.end() : split_.find(hot_name_of(part.value.symbol));
  // With static functions of one name, whose cold part is whose is unknown.
  if (split == split_.end() || split->second.hot.size() != 1) return {part.range};
  std::vector<AddressRange> parts = split->second.hot;
  parts.insert(parts.end(), split->second.cold.begin(), split->second.cold.end());
  return parts;
}

std::uint64_t SymbolTable::next_start(std::uint64_t address) const {
  const Entry* named = named_.after(address);
  const Entry* unnamed = unnamed_.after(address);
  if (named == nullptr) return unnamed == nullptr ? 0 : unnamed->range.begin;
  return unnamed == nullptr ? named->range.begin : std::min(named->range.begin, unnamed->range.begin);
}

}  // namespace causal::symbols
