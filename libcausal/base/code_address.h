#pragma once

#include <cstdint>

namespace causal::inline base {

/// An address that means the same in every process: a module's number above its ELF virtual address.
using CodeAddress = std::uint64_t;
using ModuleId = std::uint32_t;

/// Code outside every ELF file, such as a JIT's. Its offset is the address in its own process.
constexpr ModuleId kNoModule = 0;
/// Languages number their modules from here, above those of files.
constexpr ModuleId kFirstLanguageModule = 0xff00;
constexpr int kOffsetBits = 48;

constexpr std::uint64_t offset_of(CodeAddress address) { return address & ((1ULL << kOffsetBits) - 1); }
constexpr ModuleId module_of(CodeAddress address) { return static_cast<ModuleId>(address >> kOffsetBits); }
constexpr CodeAddress code_address(ModuleId module, std::uint64_t offset) {
  return (static_cast<std::uint64_t>(module) << kOffsetBits) | offset_of(offset);
}

struct AddressRange {
  std::uint64_t begin;
  std::uint64_t end;  ///< Exclusive.

  [[nodiscard]] constexpr bool contains(std::uint64_t address) const { return begin <= address && address < end; }
  friend constexpr bool operator==(const AddressRange&, const AddressRange&) = default;
};

}  // namespace causal::base
