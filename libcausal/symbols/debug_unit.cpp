#include "libcausal/symbols/debug_unit.h"

#include <dwarf.h>

#include <filesystem>

namespace causal::symbols {
namespace {

void visit_inner_scopes(Dwarf_Die parent, const Dwarf_Die* scope, int depth, const ScopeVisitor& visit) {
  Dwarf_Die child;
  if (depth > kDeepestEntry || dwarf_child(&parent, &child) != 0) return;
  do {
    switch (dwarf_tag(&child)) {
      case DW_TAG_subprogram:
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_union_type:
        visit(child, scope);
        visit_inner_scopes(child, &child, depth + 1, visit);
        break;
      case DW_TAG_lexical_block:
        visit_inner_scopes(child, scope, depth + 1, visit);
        break;
      default:
        break;
    }
  } while (dwarf_siblingof(&child, &child) == 0);
}

}  // namespace

void visit_scopes(Dwarf_Die root, const ScopeVisitor& visit) { visit_inner_scopes(root, nullptr, 0, visit); }

std::vector<AddressRange> live_ranges(Dwarf_Die entry, const ElfFile& file) {
  std::vector<AddressRange> ranges;
  Dwarf_Addr base = 0;
  AddressRange range{};
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &range.begin, &range.end)) > 0;) {
    if (range.begin < range.end && file.is_code(range.begin)) ranges.push_back(range);
  }
  return ranges;
}

std::optional<Dwarf_Die> origin_of(Dwarf_Die entry) {
  Dwarf_Attribute reference;
  if (dwarf_attr(&entry, DW_AT_abstract_origin, &reference) == nullptr &&
      dwarf_attr(&entry, DW_AT_specification, &reference) == nullptr)
    return std::nullopt;
  // libdw looks in the wrong file for DWARF 5's references to the supplement, and in the right one for GNU's.
  if (reference.form == DW_FORM_ref_sup4) reference.form = DW_FORM_GNU_ref_alt;
  return dwarf_formref_die(&reference, &entry) == nullptr ? std::nullopt : std::optional(entry);
}

Dwarf_Attribute* find_attribute(Dwarf_Die entry, unsigned name, Dwarf_Attribute& result) {
  for (int step = 0; step < kLongestReferenceChain && dwarf_hasattr(&entry, name) == 0; ++step) {
    const std::optional<Dwarf_Die> origin = origin_of(entry);
    if (!origin) break;
    entry = *origin;
  }
  // This also joins the root of a split unit with that of its skeleton.
  return dwarf_attr_integrate(&entry, name, &result);
}

std::string_view text_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  const char* text = dwarf_formstring(find_attribute(entry, name, attribute));
  return text == nullptr ? "" : text;
}

std::optional<std::uint64_t> number_attribute(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value = 0;
  if (dwarf_formudata(find_attribute(entry, name, attribute), &value) != 0) return std::nullopt;
  return value;
}

std::string source_path(Dwarf_Die root, std::string_view name) {
  const std::filesystem::path folder = text_attribute(root, DW_AT_comp_dir);
  // libdw has put the folder in front already, which shows only when the folder itself is relative.
  const bool has_folder = folder.is_relative() && name.starts_with(folder.string() + "/");
  return (has_folder ? name : folder / name).lexically_normal();
}

std::string DebugUnit::main_source() const { return source_path(root_, text_attribute(root_, DW_AT_name)); }

bool DebugUnit::is_from_gcc() { return text_attribute(content(), DW_AT_producer).starts_with("GNU"); }

Dwarf_Die DebugUnit::content() {
  std::uint8_t type = 0;
  Dwarf_Die split{};
  dwarf_cu_info(root_.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
  return type == DW_UT_skeleton && split.addr != nullptr ? split : root_;
}

const std::vector<std::string>& DebugUnit::sources() {
  if (sources_) return *sources_;
  sources_.emplace();
  Dwarf_Files* files = nullptr;
  std::size_t count = 0;
  if (dwarf_getsrcfiles(&root_, &files, &count) != 0) return *sources_;
  for (std::size_t i = 0; i < count; ++i) {
    const char* name = dwarf_filesrc(files, i, nullptr, nullptr);
    sources_->push_back(name == nullptr || std::string_view(name) == "???" ? "" : source_path(root_, name));
  }
  return *sources_;
}

const std::vector<LineRow>& DebugUnit::lines() {
  if (lines_) return *lines_;
  const std::uint64_t offset = number_attribute(root_, DW_AT_stmt_list).value_or(line_section_.size());
  return lines_.emplace(run_line_program(line_section_.substr(std::min(offset, line_section_.size())),
                                         [&](std::uint64_t address) { return file_->is_code(address); }));
}

const RangeIndex<Dwarf_Die>& DebugUnit::functions() {
  if (functions_) return *functions_;
  std::vector<RangeIndex<Dwarf_Die>::Entry> functions;
  visit_scopes(content(), [&](Dwarf_Die entry, const Dwarf_Die* /*outer*/) {
    if (dwarf_tag(&entry) != DW_TAG_subprogram) return;
    for (const AddressRange& range : live_ranges(entry, *file_)) functions.push_back({range, entry});
  });
  return functions_.emplace(std::move(functions));
}

}  // namespace causal::symbols
