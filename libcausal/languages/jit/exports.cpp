#include "libcausal/languages/jit/exports.h"

#include <algorithm>

#include "libcausal/process/mapped_file.h"
#include "libcausal/symbols/byte_reader.h"

namespace causal::languages {

Exports::Exports(int pid, const process::Mapping& mapping, std::initializer_list<std::string_view> prefixes)
    : file_(symbols::ElfFile::open(process::path_through(process::open_mapped_file(pid, mapping)))) {
  const symbols::ElfFile::Segment* const first = file_ ? file_->segment(PT_LOAD) : nullptr;
  if (first == nullptr) return;
  bias_ = mapping.header - (first->address - first->offset);
  for (const symbols::ElfFile::Symbol& symbol : file_->symbols(".dynsym")) {
    const auto begins_name = [&](std::string_view prefix) { return symbol.name.starts_with(prefix); };
    if (symbol.is_defined && std::ranges::any_of(prefixes, begins_name)) addresses_[symbol.name] = symbol.address;
  }
}

std::uint64_t Exports::address_of(std::string_view name) const {
  const auto found = addresses_.find(name);
  return found == addresses_.end() ? 0 : bias_ + found->second;
}

int Exports::constant(std::string_view start, int otherwise) const {
  const auto found = addresses_.lower_bound(start);
  if (found == addresses_.end() || !found->first.starts_with(start)) return otherwise;
  return symbols::ByteReader(file_->read_at_address(found->second, sizeof(int))).read<int>();
}

}  // namespace causal::languages
