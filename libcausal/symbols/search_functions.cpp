#include <dwarf.h>

#include <filesystem>
#include <set>

#include "libcausal/symbols/names.h"
#include "libcausal/symbols/search.h"

namespace causal::symbols {
namespace {

struct FunctionCopy {
  std::string name;
  std::vector<AddressRange> ranges;
  bool is_inlined = false;
  std::string source;
  std::optional<Dwarf_Die> entry;
};

std::string_view without_module(const Module& module, std::string_view name) {
  const std::string stem = module.name().substr(0, module.name().find(".so"));
  const std::string file_name = std::filesystem::path(module.path()).filename();
  for (const std::string& alias : {module.name(), module.path(), file_name, stem, stem + ".so"}) {
    if (name.starts_with(alias + ":") && !name.starts_with(alias + "::")) return name.substr(alias.size() + 1);
  }
  return name;
}

void add_symbol_copies(Module& module, const NameQuery& query, std::vector<FunctionCopy>& copies) {
  for (const auto& [range, function] : module.symbols().named()) {
    if (function.is_stub || !query.may_match_symbol(function.symbol)) continue;
    std::string name = readable_name(function.symbol);
    if (query.matches(name, function.symbol)) copies.push_back({std::move(name), {range}, false, function.source});
  }
}

/// Calls `visit` with each function that has DWARF and each call that was inlined into one.
template <typename Visit>
void for_each_inlining(Module& module, Visit visit) {
  // The system's libraries are large, and their inlined helpers would only shadow the user's names.
  if (module.is_system()) return;
  for (DebugUnit& unit : module.debug_info().units()) {
    std::set<const void*> seen;
    for (const auto& [range, entry] : unit.functions().entries()) {
      if (module.debug_info().unit_at(range.begin) != &unit || !seen.insert(entry.addr).second) continue;
      const std::vector<Inlining> inlinings = read_inlinings(entry, *module.file());
      for (const Inlining& inlining : inlinings) {
        if (!inlining.ranges.empty()) visit(inlining, inlinings.front());
      }
    }
  }
}

bool starts_calls(Module& module, std::uint64_t address) {
  const SymbolTable::Entry* symbol = module.symbols().find(address);
  return symbol == nullptr || !is_continuation(symbol->value.symbol);
}

void add_described_copies(Module& module, const NameQuery& query, std::vector<FunctionCopy>& copies) {
  DebugInfo& debug = module.debug_info();
  for_each_inlining(module, [&](const Inlining& inlining, const Inlining& host) {
    if (!query.may_match(text_attribute(*inlining.entry, DW_AT_name))) return;
    const std::string& name = debug.name_of(*inlining.entry);
    if (!query.matches(name, linkage_name(*inlining.entry))) return;
    const bool is_inlined = &inlining != &host;
    // GCC splits a function, and may inline the rest back into it: that is not another call.
    if (!is_inlined || debug.name_of(*host.entry) != name) {
      copies.push_back({name, inlining.ranges, is_inlined, defining_source(*inlining.entry), inlining.entry});
    }
  });
}

std::set<std::string> all_function_names(Module& module) {
  std::set<std::string> names;
  for (const auto& [range, function] : module.symbols().named()) {
    if (!function.is_stub) names.insert(readable_name(function.symbol));
  }
  return names;
}

/// Removes `parser.c` from `parser.c:process`. Empty if the name starts with no source.
std::string take_source(std::string_view& name) {
  const std::size_t colon = name.find(':');
  const std::string_view source = name.substr(0, colon);
  if (colon == std::string_view::npos || name.substr(colon).starts_with("::") ||
      source.find('.') == std::string_view::npos)
    return {};
  name.remove_prefix(colon + 1);
  return std::string(source);
}

std::vector<FunctionCopy> copies_named(Module& module, std::string_view name) {
  std::vector<FunctionCopy> copies;
  if (const auto address = parse_offset_name(module.name(), name)) {
    const CodeFunction* function = module.function_at(*address);
    if (function != nullptr) copies.push_back({module.name_of(*function, 0), function->parts()});
    return copies;
  }
  name = name.substr(0, name.find(kAlternative));
  const std::string source = take_source(name);
  const NameQuery query(name);
  add_described_copies(module, query, copies);
  add_symbol_copies(module, query, copies);
  if (!source.empty()) {
    std::erase_if(copies, [&](const FunctionCopy& copy) {
      return !('/' + copy.source).ends_with('/' + source) && copy.source != source;
    });
  }
  // `run` means the function of just that name if there is one, and only otherwise every `X::run`.
  const auto is_whole = [&](const FunctionCopy& copy) { return query.is_whole(copy.name); };
  if (std::ranges::any_of(copies, is_whole)) std::erase_if(copies, std::not_fn(is_whole));
  return copies;
}

}  // namespace

FunctionMatch find_function(Module& module, std::string_view name) {
  FunctionMatch match;
  if (module.file() == nullptr) return match;
  name = without_module(module, name);
  const bool is_in_other_module = name.find("+0x") != std::string_view::npos && !name.starts_with(module.name());
  if (is_in_other_module) return match;
  std::set<std::string> names;
  std::set<std::uint64_t> entries;
  const std::vector<FunctionCopy> copies = copies_named(module, name);
  // A short name also fits helpers of that name in other scopes. That those were inlined loses no call of the one
  // meant.
  std::set<std::string_view> callable;
  for (const FunctionCopy& copy : copies) {
    if (!copy.is_inlined) callable.insert(copy.name);
  }
  for (const FunctionCopy& copy : copies) {
    match.ranges.insert(match.ranges.end(), copy.ranges.begin(), copy.ranges.end());
    match.has_inlined_copies |= copy.is_inlined && (callable.empty() || callable.contains(copy.name));
    const CodeFunction* function = copy.is_inlined ? nullptr : module.function_at(copy.ranges.front().begin);
    names.insert(function != nullptr ? module.name_of(*function, 0)
                                     : module.unique_name(copy.name, copy.entry, nullptr));
    if (!copy.is_inlined && starts_calls(module, copy.ranges.front().begin)) entries.insert(copy.ranges.front().begin);
  }
  match.names.assign(names.begin(), names.end());
  match.entries.assign(entries.begin(), entries.end());
  if (match.ranges.empty() && !module.is_system())
    match.find_similar = [&module, query = NameQuery(name)] { return query.similar(all_function_names(module)); };
  return match;
}

}  // namespace causal::symbols
