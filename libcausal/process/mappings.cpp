#include "libcausal/process/mappings.h"

#include <sys/sysmacros.h>

#include <algorithm>
#include <span>

#include "libcausal/process/proc_file.h"

namespace causal::process {
namespace {

constexpr std::uint64_t kLargestPage = 0x10000;
/// Between the segments of one file. What lies further off is a second mapping, such as V8 makes of its built-ins.
constexpr std::uint64_t kLargestGap = 1ULL << 32;

Mapping parse_line(std::string_view line) {
  constexpr std::string_view kDeleted = " (deleted)";
  Mapping mapping;
  std::string_view range = take_token(line);
  mapping.begin = leading_number(take_field(range, '-'), 16);
  mapping.end = leading_number(range, 16);
  const std::string_view permissions = take_token(line);
  mapping.is_code = permissions.find('x') != std::string_view::npos;
  mapping.is_writable = permissions.find('w') != std::string_view::npos;
  mapping.offset = leading_number(take_token(line), 16);
  std::string_view device = take_token(line);
  const auto major_number = leading_number<unsigned>(take_field(device, ':'), 16);
  mapping.device = makedev(major_number, leading_number<unsigned>(device, 16));
  mapping.inode = leading_number(take_token(line));
  std::string_view path = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  mapping.deleted = path.ends_with(kDeleted);
  if (mapping.deleted) path.remove_suffix(kDeleted.size());
  mapping.path = path;
  return mapping;
}

bool have_one_file(const Mapping& a, const Mapping& b) { return a.inode == b.inode && a.device == b.device; }

/// Whether `copy`, the line before `part`, fills the place of the start of a file that is mapped nowhere below.
bool replaces_start(const Mapping& copy, const Mapping& part, std::span<const Mapping> before) {
  const bool is_nameless = copy.inode == 0 ? copy.path != "[vdso]" : copy.deleted;
  const bool fits = part.begin - copy.begin >= part.offset && copy.end - copy.begin <= part.offset + kLargestPage;
  return copy.is_code && is_nameless && copy.offset == 0 && fits &&
         std::ranges::none_of(before, [&](const Mapping& other) { return have_one_file(other, part); });
}

void give_file(Mapping& copy, const Mapping& part, std::uint64_t offset) {
  copy = {copy.begin, copy.end, 0, part.inode, part.path, part.deleted, true, false, part.device, offset};
}

/// Code that lies between two parts of a file was copied from it. Data comes last, so what follows that was not.
void reclaim_moved_code(std::span<Mapping> before, const Mapping& part) {
  if (part.inode == 0 || part.offset == 0 || before.empty()) return;
  const auto previous = std::find_if(before.rbegin(), before.rend(), [&](const Mapping& other) {
    return !other.is_code || have_one_file(other, part);
  });
  if (previous != before.rend() && have_one_file(*previous, part)) {
    if (previous->is_writable) return;
    for (auto copy = previous.base(); copy != before.end(); ++copy)
      give_file(*copy, part, previous->offset + copy->begin - previous->begin);
  } else if (replaces_start(before.back(), part, before)) {
    give_file(before.back(), part, 0);
  }
}

void find_headers(std::vector<Mapping>& mappings) {
  const Mapping* header = nullptr;
  bool has_data = false;
  for (Mapping& mapping : mappings) {
    if (mapping.inode == 0 && mapping.path != "[vdso]") continue;
    const bool is_same_file = header != nullptr && have_one_file(*header, mapping);
    // In a small file that lld linked, the first page is mapped once for each segment, and the first of them counts.
    const bool goes_on = is_same_file && !has_data && mapping.begin - header->begin <= kLargestPage;
    if (mapping.offset == 0 && !goes_on) {
      header = &mapping;
      has_data = false;
    } else if (!is_same_file || mapping.begin - header->begin > mapping.offset + kLargestGap) {
      continue;
    }
    mapping.header = header->begin;
    has_data = has_data || mapping.is_writable;
  }
}

}  // namespace

std::vector<Mapping> parse_mappings(std::string_view maps) {
  std::vector<Mapping> mappings;
  while (!maps.empty()) {
    Mapping mapping = parse_line(take_field(maps, '\n'));
    reclaim_moved_code(mappings, mapping);
    mappings.push_back(std::move(mapping));
  }
  find_headers(mappings);
  return mappings;
}

std::vector<CodeMapping> parse_code_mappings(std::string_view maps) {
  std::vector<Mapping> mappings = parse_mappings(maps);
  std::erase_if(mappings, [](const Mapping& mapping) { return !mapping.is_code; });
  return mappings;
}

}  // namespace causal::process
