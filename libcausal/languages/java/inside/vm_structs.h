// HotSpot describes its own types in tables that it exports for debuggers.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "libcausal/unwind/code_reader.h"

namespace causal::languages {

/// Only libjvm.so has this symbol.
inline constexpr const char* kVmStructsSymbol = "gHotSpotVMStructs";

/// Allocates nothing, so it works inside the JVM as well as from outside.
class VmStructs {
 public:
  /// `address_of(name)` finds an export of libjvm.so. `memory` must be able to read while this lives.
  template <class Exports>
  VmStructs(const unwind::CodeReader& memory, const Exports& address_of) : memory_(memory) {
    const auto value = [&](const char* name) {
      const std::uint64_t address = address_of(name);
      return address == 0 ? 0 : memory.at(address);
    };
    fields_ = {value(kVmStructsSymbol), value("gHotSpotVMStructEntryArrayStride"),
               value("gHotSpotVMStructEntryTypeNameOffset")};
    types_ = {value("gHotSpotVMTypes"), value("gHotSpotVMTypeEntryArrayStride"),
              value("gHotSpotVMTypeEntryTypeNameOffset")};
    field_name_ = value("gHotSpotVMStructEntryFieldNameOffset");
    field_offset_ = value("gHotSpotVMStructEntryOffsetOffset");
    field_address_ = value("gHotSpotVMStructEntryAddressOffset");
    type_size_ = value("gHotSpotVMTypeEntrySizeOffset");
  }

  /// False until the library's constructors have run.
  [[nodiscard]] bool is_ready() const { return fields_.stride != 0 && types_.stride != 0; }

  [[nodiscard]] bool has(std::string_view type, std::string_view field) const { return find(type, field) != 0; }
  /// The offset of a member in the first of `types` that has it; 0 if none does.
  [[nodiscard]] std::uint32_t offset(std::initializer_list<std::string_view> types, std::string_view field) const;
  [[nodiscard]] std::uint32_t offset(std::string_view type, std::string_view field) const {
    return offset({type}, field);
  }
  /// Of a static member; 0 if there is none.
  [[nodiscard]] std::uint64_t address(std::string_view type, std::string_view field) const;
  [[nodiscard]] std::uint32_t size(std::string_view type) const;
  /// Of the variable behind an -XX: option; 0 if there is none.
  [[nodiscard]] std::uint64_t flag_address(std::string_view name) const;

 private:
  struct Table {
    std::uint64_t first;
    std::uint64_t stride;
    std::uint64_t type_name;
  };

  [[nodiscard]] std::uint64_t find(std::string_view type, std::string_view field) const;
  [[nodiscard]] bool points_to(std::uint64_t pointer, std::string_view text) const;

  unwind::CodeReader memory_;
  Table fields_;
  Table types_;
  std::uint64_t field_name_;
  std::uint64_t field_offset_;
  std::uint64_t field_address_;
  std::uint64_t type_size_;
};

}  // namespace causal::languages
