#include "libcausal/languages/kernel/kernel_symbols.h"

#include <algorithm>

#include "libcausal/process/proc_file.h"

namespace causal::languages::kernel {
namespace {

struct ListedSymbol {
  std::uint64_t address;
  std::string_view type;
  std::string_view name;

  [[nodiscard]] bool is_code() const { return type == "t" || type == "T" || type == "w" || type == "W"; }
};

ListedSymbol parse_symbol(std::string_view line) {
  const std::uint64_t address = process::leading_number(process::take_token(line), 16);
  const std::string_view type = process::take_token(line);
  const std::string_view name = process::take_token(line);
  return {address, type, name.substr(0, name.find('\t'))};
}

}  // namespace

bool shows_addresses(std::istream& list) {
  // Offsets of variables come first, and may be zero for anybody.
  for (std::string line; std::getline(list, line);) {
    if (const ListedSymbol symbol = parse_symbol(line); symbol.is_code()) return symbol.address != 0;
  }
  return false;
}

KernelSymbols::KernelSymbols(std::istream& list) {
  for (std::string line; std::getline(list, line);) {
    const ListedSymbol symbol = parse_symbol(line);
    const bool is_function = symbol.is_code() && symbol.name != "_etext" && symbol.name != "_einittext";
    // The others only end the function before them.
    const std::string_view name = is_function ? symbol.name : "";
    symbols_.push_back(
        {symbol.address, static_cast<std::uint32_t>(names_.size()), static_cast<std::uint32_t>(name.size())});
    names_ += name;
  }
  std::ranges::stable_sort(symbols_, {}, &Symbol::address);
}

std::string_view KernelSymbols::name_at(std::uint64_t address) const {
  // The list has no sizes, and code that was loaded after it was read must not pass for the symbol before it.
  constexpr std::uint64_t kLargestFunction = 128 << 10;
  const auto next = std::ranges::upper_bound(symbols_, address, {}, &Symbol::address);
  if (next == symbols_.begin() || address - std::prev(next)->address >= kLargestFunction) return {};
  // Of several names for one address, the kernel itself uses the first.
  const auto aliases = std::ranges::lower_bound(symbols_, std::prev(next)->address, {}, &Symbol::address);
  const auto named = std::find_if(aliases, next, [](const Symbol& symbol) { return symbol.length > 0; });
  return named == next ? std::string_view() : std::string_view(names_).substr(named->name, named->length);
}

}  // namespace causal::languages::kernel
