#include "libcausal/symbols/definitions.h"

#include <dwarf.h>

#include "libcausal/symbols/debug_unit.h"

namespace causal::symbols {

Definitions::Definitions(const DwarfFile& file) {
  constexpr std::size_t kLargestInfo = 32 << 20;
  if (file.dwarf() == nullptr || file.section("debug_info").size() > kLargestInfo) return;
  Dwarf_Die root;
  std::uint8_t type = 0;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(file.dwarf(), unit, &unit, nullptr, &type, &root, nullptr) == 0;) {
    if (type == DW_UT_skeleton) {
      by_name_.clear();
      return;
    }
    if (root.addr != nullptr) add_children(root, 0);
  }
}

void Definitions::add_children(Dwarf_Die scope, int depth) {
  Dwarf_Die child;
  if (depth > kDeepestEntry || dwarf_child(&scope, &child) != 0) return;
  do {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_namespace) add_children(child, depth + 1);
    if (tag == DW_TAG_subprogram && dwarf_hasattr(&child, DW_AT_declaration) == 0) {
      by_name_[text_attribute(child, DW_AT_name)].push_back(child);
    }
  } while (dwarf_siblingof(&child, &child) == 0);
}

std::span<const Dwarf_Die> Definitions::named(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? std::span<const Dwarf_Die>() : found->second;
}

std::string defining_source(Dwarf_Die function) {
  // dwarf_decl_file takes file 0, which is Clang's number for the main source, for none.
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  Dwarf_Die root;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(find_attribute(function, DW_AT_decl_file, attribute), &number) != 0 ||
      dwarf_cu_die(attribute.cu, &root, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
      dwarf_getsrcfiles(&root, &files, nullptr) != 0) {
    return {};
  }
  const char* const name = dwarf_filesrc(files, number, nullptr, nullptr);
  return name == nullptr ? "" : source_path(root, name);
}

bool is_private(Dwarf_Die function) {
  Dwarf_Attribute attribute;
  return find_attribute(function, DW_AT_external, attribute) == nullptr;
}

}  // namespace causal::symbols
