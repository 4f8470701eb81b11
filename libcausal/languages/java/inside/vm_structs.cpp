#include "libcausal/languages/java/inside/vm_structs.h"

#include <algorithm>

namespace causal::languages {
namespace {

/// Several times what any JVM has. From outside, the memory may be anything.
constexpr std::uint64_t kMostVmEntries = 10'000;

}  // namespace

bool VmStructs::points_to(std::uint64_t pointer, std::string_view text) const {
  std::uint64_t address = memory_.at(pointer);
  return address != 0 &&
         std::ranges::all_of(text, [&](char letter) { return memory_.at<char>(address++) == letter; }) &&
         memory_.at<char>(address) == '\0';
}

std::uint64_t VmStructs::find(std::string_view type, std::string_view field) const {
  for (std::uint64_t index = 0; is_ready() && index < kMostVmEntries; ++index) {
    const std::uint64_t entry = fields_.first + index * fields_.stride;
    if (memory_.at(entry + fields_.type_name) == 0) break;
    if (points_to(entry + fields_.type_name, type) && points_to(entry + field_name_, field)) return entry;
  }
  return 0;
}

std::uint32_t VmStructs::offset(std::initializer_list<std::string_view> types, std::string_view field) const {
  for (const std::string_view type : types) {
    if (const std::uint64_t entry = find(type, field)) return memory_.at<std::uint32_t>(entry + field_offset_);
  }
  return 0;
}

std::uint64_t VmStructs::address(std::string_view type, std::string_view field) const {
  const std::uint64_t entry = find(type, field);
  return entry == 0 ? 0 : memory_.at(entry + field_address_);
}

std::uint32_t VmStructs::size(std::string_view type) const {
  for (std::uint64_t index = 0; is_ready() && index < kMostVmEntries; ++index) {
    const std::uint64_t entry = types_.first + index * types_.stride;
    if (memory_.at(entry + types_.type_name) == 0) break;
    if (points_to(entry + types_.type_name, type)) return memory_.at<std::uint32_t>(entry + type_size_);
  }
  return 0;
}

std::uint64_t VmStructs::flag_address(std::string_view name) const {
  const std::string_view type = has("JVMFlag", "flags") ? "JVMFlag" : "Flag";
  if (!has(type, "flags") || !has(type, "numFlags") || !has(type, "_name") || !has(type, "_addr")) return 0;
  const std::uint64_t first = memory_.at(address(type, "flags"));
  const std::uint64_t count = std::min(memory_.at(address(type, "numFlags")), kMostVmEntries);
  const std::uint64_t stride = size(type);
  const std::uint32_t name_offset = offset(type, "_name");
  for (std::uint64_t flag = first; first != 0 && flag < first + count * stride; flag += stride) {
    if (points_to(flag + name_offset, name)) return memory_.at(flag + offset(type, "_addr"));
  }
  return 0;
}

}  // namespace causal::languages
