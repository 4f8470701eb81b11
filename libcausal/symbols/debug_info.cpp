#include "libcausal/symbols/debug_info.h"

#include <dwarf.h>

#include "libcausal/symbols/names.h"

namespace causal::symbols {
namespace {

/// Follows a copy to its abstract origin, and a definition to its declaration, which lies in its scope.
Dwarf_Die declaration_of(Dwarf_Die entry) {
  for (int step = 0; step < kLongestReferenceChain; ++step) {
    const std::optional<Dwarf_Die> origin = origin_of(entry);
    if (!origin) break;
    entry = *origin;
  }
  return entry;
}

bool is_closure_type(Dwarf_Die entry) {
  const std::string_view name = text_attribute(entry, DW_AT_name);
  const int tag = dwarf_tag(&entry);
  return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) && (name.empty() || name.starts_with("<lambda"));
}

/// GCC gives a lambda's line in its type, and Clang in its call operator too.
std::string lambda_name(Dwarf_Die type, Dwarf_Die call_operator) {
  auto line = number_attribute(type, DW_AT_decl_line);
  if (!line) line = number_attribute(call_operator, DW_AT_decl_line);
  return line ? "{lambda@" + std::to_string(*line) + "}" : "{lambda}";
}

std::string within(const std::string& scope, std::string_view name) {
  return scope.empty() || name.empty() ? scope + std::string(name) : scope + "::" + std::string(name);
}

}  // namespace

std::string_view linkage_name(Dwarf_Die function) {
  const std::string_view name = text_attribute(function, DW_AT_linkage_name);
  return name.empty() ? text_attribute(function, DW_AT_MIPS_linkage_name) : name;
}

DebugInfo::DebugInfo(const ElfFile& file, const ElfFile* supplement) : file_(file) {
  Dwarf* const dwarf = file_.dwarf();
  if (dwarf == nullptr) return;
  if (supplement != nullptr) dwarf_setalt(dwarf, supplement_.emplace(*supplement).dwarf());
  const std::string_view lines = file_.section("debug_line");
  // Clang writes no .debug_aranges, so units are found by their own ranges.
  std::vector<RangeIndex<std::size_t>::Entry> extents;
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr; dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    const auto ranges = root.addr == nullptr ? std::vector<AddressRange>() : live_ranges(root, file);
    for (const AddressRange& range : ranges) extents.push_back({range, units_.size()});
    if (!ranges.empty()) units_.emplace_back(root, file, lines);
  }
  units_by_address_ = RangeIndex<std::size_t>(std::move(extents));
}

DebugUnit* DebugInfo::unit_at(std::uint64_t address) {
  const auto* extent = units_by_address_.find(address);
  return extent == nullptr ? nullptr : &units_[extent->value];
}

const Definitions& DebugInfo::definitions() {
  if (!definitions_) definitions_.emplace(file_);
  return *definitions_;
}

const std::string& DebugInfo::name_of(Dwarf_Die function) {
  const Dwarf_Die declaration = declaration_of(function);
  const auto [name, is_new] = names_.try_emplace(declaration.addr);
  if (is_new) name->second = qualified_name(function, 0);
  return name->second;
}

std::string DebugInfo::qualified_name(Dwarf_Die entry, int depth) {
  if (depth > kLongestReferenceChain) return {};
  const std::string_view name = text_attribute(entry, DW_AT_name);
  const std::string_view symbol = linkage_name(entry);
  const bool may_be_lambda = name.starts_with("operator()");
  if (is_mangled(symbol) && !may_be_lambda && dwarf_tag(&entry) != DW_TAG_structure_type) return readable_name(symbol);

  const auto scope_of = [&](Dwarf_Die inner) {
    const std::optional<Dwarf_Die> outer = parent_of(inner);
    return outer ? qualified_name(*outer, depth + 1) : std::string();
  };
  if (const auto type = may_be_lambda ? parent_of(entry) : std::nullopt; type && is_closure_type(*type)) {
    return within(scope_of(*type), lambda_name(*type, entry));
  }
  return is_mangled(symbol) ? readable_name(symbol) : within(scope_of(entry), without_clone_suffix(name));
}

std::optional<Dwarf_Die> DebugInfo::parent_of(Dwarf_Die entry) {
  // After link-time optimisation or dwz, the declaration lies in another unit, which has no code.
  Dwarf_Die declaration = declaration_of(entry);
  const auto [parents, is_new] = parents_by_unit_.try_emplace(declaration.cu);
  Dwarf_Die root;
  if (is_new && dwarf_diecu(&declaration, &root, nullptr, nullptr) != nullptr) {
    visit_scopes(root, [&scopes = parents->second](const Dwarf_Die& inner, const Dwarf_Die* outer) {
      if (outer != nullptr) scopes.emplace(inner.addr, *outer);
    });
  }
  const auto found = parents->second.find(declaration.addr);
  return found == parents->second.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace causal::symbols
