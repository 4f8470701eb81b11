#include "libcausal/symbols/call_graph.h"

#include <elf.h>

#include <algorithm>
#include <set>
#include <utility>

#include "libcausal/symbols/byte_reader.h"
#include "libcausal/symbols/names.h"

namespace causal::symbols {
namespace {

using Function = const SymbolTable::Entry*;

bool is_nameless(Function function) { return function->value.symbol.empty(); }

/// How far the call, jump or `lea` that `code` may start with reaches, from its start; 0 for anything else.
std::int64_t reach_on_x86_64(std::string_view code) {
  ByteReader reader(code);
  const auto opcode = reader.read<std::uint8_t>();
  if (opcode == 0xe8 || opcode == 0xe9) return 5LL + reader.read<std::int32_t>();
  const auto operand = reader.read<std::uint8_t>();
  const bool is_branch = opcode == 0x0f && (operand & 0xf0) == 0x80;
  const bool takes_address = opcode == 0x8d && (operand & 0xc7) == 0x05;
  return is_branch || takes_address ? 6LL + reader.read<std::int32_t>() : 0;
}

/// The same for `b` and `bl`, which count words in their low 26 bits.
std::int64_t reach_on_aarch64(std::string_view code) {
  const auto word = ByteReader(code).read<std::uint32_t>();
  return (word >> 26 & 0x1f) == 0x05 ? static_cast<std::int32_t>(word << 6) >> 4 : 0;
}

/// Decoding megabytes takes seconds, so every byte is tried as the start of an instruction. By chance, hardly any leads
/// to the very start of a function.
template <class Visit>
void for_each_call(const ElfFile& file, const SymbolTable& symbols, Visit visit) {
  const bool is_x86_64 = file.machine() == EM_X86_64;
  if (!is_x86_64 && file.machine() != EM_AARCH64) return;
  for (const auto& [begin, end] : file.code()) {
    const std::string code = file.read_at_address(begin, end - begin);
    for (std::size_t at = 0; at < code.size(); at += is_x86_64 ? 1 : 4) {
      const std::string_view rest = std::string_view(code).substr(at);
      const std::int64_t reach = is_x86_64 ? reach_on_x86_64(rest) : reach_on_aarch64(rest);
      const std::uint64_t target = begin + at + reach;
      const Function callee = reach != 0 && file.is_code(target) ? symbols.find(target) : nullptr;
      const Function caller = callee != nullptr && callee->range.begin == target ? symbols.find(begin + at) : nullptr;
      if (caller != nullptr && caller != callee && !caller->value.is_stub) visit(caller, callee);
    }
  }
}

/// `MemTable::Add` for `rocksdb::MemTable::Add<int>`. Empty for the helpers that compilers put into any function.
std::string telling_name(std::string_view symbol) {
  const std::string name = without_generics(readable_name(symbol));
  if (name.starts_with('_') || name.starts_with("std::__throw")) return {};
  const std::size_t last = name.rfind("::");
  const std::size_t outer = last == std::string::npos || last == 0 ? std::string::npos : name.rfind("::", last - 1);
  return outer == std::string::npos ? name : name.substr(outer + 2);
}

std::string listing(std::string text, const std::vector<std::string>& names, std::size_t most) {
  if (names.empty()) return {};
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) text += (i == 0 ? " " : ", ") + names[i];
  return text;
}

}  // namespace

CallGraph::CallGraph(const ElfFile& file, const SymbolTable& symbols) {
  for_each_call(file, symbols, [&](Function caller, Function callee) {
    ++times_called_[callee];
    if (is_nameless(callee)) callers_.emplace(callee, caller);
    if (is_nameless(caller)) callees_.emplace(caller, callee);
  });
}

std::vector<std::string> CallGraph::named_around(const SymbolTable::Entry& function, const Edges& edges) const {
  std::vector<std::string> names;
  std::set<Function> seen{&function};
  for (std::vector<Function> ring{&function}; !ring.empty() && names.size() < 2;) {
    std::set<std::pair<std::size_t, std::string>> found;
    for (const Function inner : std::exchange(ring, {})) {
      for (auto [edge, end] = edges.equal_range(inner); edge != end; ++edge) {
        const Function outer = edge->second;
        if (!seen.insert(outer).second) continue;
        if (is_nameless(outer)) ring.push_back(outer);
        found.emplace(times_called_.contains(outer) ? times_called_.at(outer) : 0, telling_name(outer->value.symbol));
      }
    }
    for (const auto& [calls, name] : found) {
      if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string CallGraph::describe(const SymbolTable::Entry& function, const std::string& seen_under) const {
  std::vector<std::string> callers = named_around(function, callers_);
  if (callers.empty() && !telling_name(seen_under).empty()) callers = {telling_name(seen_under)};
  const std::string above = listing("under", callers, 1) + (callers.size() > 1 ? " and others" : "");
  const std::string below = listing("calls", named_around(function, callees_), 2);
  return above + (above.empty() || below.empty() ? "" : "; ") + below;
}

}  // namespace causal::symbols
