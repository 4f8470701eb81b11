#include "libcausal/languages/java/compiled_methods.h"

#include <utility>

namespace causal::languages {

CompiledMethods::CompiledMethods(const VmStructs& structs, RemoteMemory& memory, JavaMethods& methods, CodeMap& map)
    : memory_(memory),
      methods_(methods),
      map_(map),
      name_(structs.offset("CodeBlob", "_name")),
      method_(structs.offset({"nmethod", "CompiledMethod"}, "_method")),
      compile_id_(structs.offset("nmethod", "_compile_id")),
      place_size_(structs.size("PcDesc")),
      place_scope_(structs.offset("PcDesc", "_scope_decode_offset")),
      places_offset_(structs.offset("nmethod", "_scopes_pcs_offset")),
      methods_offset_(structs.offset("nmethod", "_metadata_offset")),
      scopes_offset_(structs.offset("nmethod", "_scopes_data_offset")),
      scopes_pointer_(structs.offset("CompiledMethod", "_scopes_data_begin")),
      dependencies_offset_(structs.offset("nmethod", "_dependencies_offset")),
      immutable_data_(structs.offset("nmethod", "_immutable_data")),
      immutable_size_(structs.offset("nmethod", "_immutable_data_size")),
      data_offset_(structs.offset("CodeBlob", "_data_offset")),
      mutable_data_(structs.offset("CodeBlob", "_mutable_data")),
      relocation_size_(structs.offset("CodeBlob", "_relocation_size")) {}

CompiledMethods::Tables CompiledMethods::tables_of(std::uint64_t blob) {
  const auto field = [&](std::uint32_t offset) { return memory_.at<std::uint32_t>(blob + offset); };
  const auto between = [&](std::uint64_t begin, std::uint64_t end) { return memory_.bytes(begin, end - begin); };
  if (immutable_data_ == 0) {
    const std::uint64_t places = blob + field(places_offset_);
    const std::uint64_t scopes =
        scopes_pointer_ != 0 ? memory_.at(blob + scopes_pointer_) : blob + field(scopes_offset_);
    return {blob + field(methods_offset_), between(scopes, places),
            between(places, blob + field(dependencies_offset_))};
  }
  const std::uint64_t data = memory_.at(blob + immutable_data_);
  const std::uint64_t scopes = data + field(scopes_offset_);
  return {mutable_data_ != 0 ? memory_.at(blob + mutable_data_) + field(relocation_size_)
                             : blob + field(data_offset_) + memory_.at<std::uint16_t>(blob + methods_offset_),
          between(scopes, data + field(immutable_size_)), between(data + field(places_offset_), scopes)};
}

SiteId CompiledMethods::site_of(Tables& tables, std::uint32_t scope) {
  // Far beyond the JVM's own limit on inlining.
  constexpr std::size_t kDeepest = 256;
  struct Call {
    std::uint32_t scope;
    FunctionId function;
    int line;
  };
  std::vector<Call> innermost_first;
  while (scope != 0 && !tables.sites.contains(scope)) {
    if (scope >= tables.scopes.size() || innermost_first.size() == kDeepest) return kNoSite;
    CompressedStream stream = methods_.stream_of(std::string_view(tables.scopes).substr(scope));
    const std::uint32_t caller = stream.number();
    const JavaMethods::Method* const method = methods_.at(memory_.at(tables.methods + 8 * (stream.number() - 1ULL)));
    if (method == nullptr) return kNoSite;
    innermost_first.push_back({scope, method->function, method->line_at(std::int64_t{stream.number()} - 1)});
    scope = caller;
  }
  SiteId site = scope == 0 ? kNoSite : tables.sites[scope];
  for (auto call = innermost_first.rbegin(); call != innermost_first.rend(); ++call)
    site = tables.sites[call->scope] = map_.add_site(call->function, call->line, site);
  return site;
}

std::string CompiledMethods::name_of(const CodeBlob& blob) {
  constexpr std::size_t kLongestName = 100;
  std::string name;
  for (std::uint64_t letter = memory_.at(blob.header + name_);
       name.size() < kLongestName && memory_.at<char>(letter) != 0; ++letter)
    name += memory_.at<char>(letter);
  return name;
}

CodeUnit CompiledMethods::read(const CodeBlob& blob) {
  const std::string name = name_of(blob);
  if (!name.ends_with("nmethod"))
    return CodeUnit::of(blob.code, map_.add_site(map_.add_function({.name = '[' + name + ']'}), 0), {});
  const JavaMethods::Method* const method = methods_.at(memory_.at(blob.header + method_));
  if (method == nullptr) return {};
  const SiteId whole = map_.add_site(method->function, 0);
  CodeUnit unit = CodeUnit::of(blob.code, whole, {});
  if (!methods_.are_tables_known()) return unit;
  Tables tables = tables_of(blob.header);
  std::uint64_t begin = blob.code.begin;
  for (symbols::ByteReader places(tables.places); place_size_ > place_scope_ && places.remaining() >= place_size_;) {
    const std::string_view place = places.take(place_size_);
    const std::uint64_t end = blob.code.begin + symbols::ByteReader(place).read<std::int32_t>();
    if (end <= begin || end > blob.code.end) continue;
    const SiteId site = site_of(tables, symbols::ByteReader(place.substr(place_scope_)).read<std::uint32_t>());
    unit.add(std::exchange(begin, end), site == kNoSite ? whole : site);
  }
  unit.add(begin, whole);
  return unit;
}

}  // namespace causal::languages
