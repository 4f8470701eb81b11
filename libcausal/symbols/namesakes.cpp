#include "libcausal/symbols/namesakes.h"

#include <dwarf.h>

#include <algorithm>

#include "libcausal/symbols/names.h"
#include "libcausal/symbols/scope.h"

namespace causal::symbols {
namespace {

std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

/// The fewest whole components at the end of `path` that `other` does not end in.
std::string tail_unlike(const std::string& path, const std::string& other) {
  const auto differing = std::mismatch(path.rbegin(), path.rend(), other.rbegin(), other.rend()).first;
  return {std::find(differing, path.rend(), '/').base(), path.end()};
}

/// A `static` is mangled with an L before the length of its name.
bool has_internal_linkage(std::string_view mangled) {
  const auto is_mark = [](char first, char second) { return first == 'L' && second >= '1' && second <= '9'; };
  return mangled.find("_GLOBAL__N_") != std::string_view::npos ||
         std::ranges::adjacent_find(mangled, is_mark) != mangled.end();
}

/// With no DWARF to ask, `__malloc` and `je_malloc` are taken for other names of `malloc`.
bool looks_like_alias(const std::string& name, const std::set<std::string>& others) {
  return name.starts_with('_') || std::ranges::any_of(others, [&](const std::string& other) {
           return other != name && (name.ends_with('_' + other) || name == other + "64");
         });
}

std::string as_alternatives(const std::set<std::string>& names) {
  constexpr std::size_t kMostShown = 3;
  std::string text;
  std::size_t shown = 0;
  for (const std::string& name : names) {
    if (shown == kMostShown) return text.append(kAlternative) + std::to_string(names.size() - shown) + " more";
    text.append(shown++ == 0 ? "" : kAlternative).append(name);
  }
  return text;
}

}  // namespace

std::string Namesakes::unique_name(const std::string& name, Dwarf_Die function) {
  const std::string source = is_private(function) ? defining_source(function) : "";
  if (source.empty() || is_system_source(source)) return name;
  const auto [tail, is_new] = tails_.try_emplace({name, source});
  if (is_new && !debug_.definitions().empty()) {
    tail->second = distinguishing_tail(source, function);
  } else if (is_new && is_shared_by_symbols(name)) {
    tail->second = file_name_of(source);
  }
  return tail->second.empty() ? name : tail->second + ':' + name;
}

std::string Namesakes::unique_name(const std::string& name, const SymbolTable::Function& function) {
  return is_private_symbol(function) && is_shared_by_symbols(name) ? file_name_of(function.source) + ':' + name : name;
}

std::string Namesakes::distinguishing_tail(const std::string& source, Dwarf_Die function) {
  const std::string_view identifier = text_attribute(function, DW_AT_name);
  // A lambda is named after its function and line, and comparing it with all others would read every unit.
  if (identifier.starts_with("operator()")) return {};
  std::string longest;
  for (const Dwarf_Die& other : debug_.definitions().named(identifier)) {
    if (debug_.name_of(other) != debug_.name_of(function)) continue;
    const std::string other_source = defining_source(other);
    if (other_source.empty() || other_source == source) continue;
    if (std::string tail = tail_unlike(source, other_source); tail.size() > longest.size()) longest = std::move(tail);
  }
  return longest;
}

bool Namesakes::is_private_symbol(const SymbolTable::Function& function) {
  if (function.source.empty()) return false;
  if (is_mangled(function.symbol)) return has_internal_linkage(function.symbol);
  if (!public_symbols_) {
    public_symbols_.emplace();
    for (const auto& [range, other] : symbols_.named()) {
      if (other.source.empty() && !other.is_stub && !is_mangled(other.symbol)) public_symbols_->insert(other.symbol);
    }
  }
  // The clones of a public function are local symbols too.
  const std::string_view original = without_clone_suffix(function.symbol);
  return original == function.symbol || !public_symbols_->contains(original);
}

bool Namesakes::is_shared_by_symbols(const std::string& name) {
  if (!sources_of_private_symbols_) {
    sources_of_private_symbols_.emplace();
    for (const auto& [range, function] : symbols_.named()) {
      if (is_private_symbol(function))
        (*sources_of_private_symbols_)[readable_name(function.symbol)].insert(function.source);
    }
  }
  const auto sources = sources_of_private_symbols_->find(name);
  if (sources == sources_of_private_symbols_->end()) return false;
  return sources->second.size() > 1 || (public_symbols_ && public_symbols_->contains(name));
}

Folding find_folding(const SymbolTable::Entry& symbol, const SymbolTable& symbols, DebugInfo& debug,
                     bool is_described) {
  std::set<std::string> names;
  std::set<std::string> plain_names;
  const auto sharers = symbols.starting_with(symbol);
  if (sharers.size() < 2) return {};
  for (const auto& [range, function] : sharers) {
    if (range == symbol.range)
      (is_mangled(function.symbol) ? names : plain_names).insert(readable_name(function.symbol));
  }
  const bool knows_definitions = is_described && !debug.definitions().empty();
  for (const std::string& name : plain_names) {
    if (knows_definitions ? !debug.definitions().named(name).empty() : !looks_like_alias(name, plain_names)) {
      names.insert(name);
    }
  }
  if (names.size() < 2) return {};
  // The instances of a template share their source too.
  std::set<std::string> functions;
  for (const std::string& name : names) functions.insert(without_generics(name));
  return {as_alternatives(functions), functions.size() > 1 && (knows_definitions || plain_names.empty())};
}

}  // namespace causal::symbols
