#pragma once

#include <cstdint>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

namespace causal::languages::kernel {

inline constexpr const char* kSymbolFile = "/proc/kallsyms";

/// Whether a list like /proc/kallsyms has real addresses. It shows zeros to most users. Reads only its first lines.
bool shows_addresses(std::istream& list);

/// The kernel's functions, with those of its modules.
class KernelSymbols {
 public:
  explicit KernelSymbols(std::istream& list);

  /// Empty outside every function that is listed.
  [[nodiscard]] std::string_view name_at(std::uint64_t address) const;

 private:
  struct Symbol {
    std::uint64_t address;
    std::uint32_t name;  ///< An offset in `names_`.
    std::uint32_t length;
  };

  std::vector<Symbol> symbols_;
  std::string names_;
};

}  // namespace causal::languages::kernel
