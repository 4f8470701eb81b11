#include "libcausal/process/mappings.h"

#include <algorithm>

#include "libcausal/process/proc_file.h"

namespace causal::process {

std::vector<CodeMapping> parse_code_mappings(std::string_view maps) {
  constexpr std::string_view kDeleted = " (deleted)";
  std::vector<CodeMapping> mappings;
  std::string_view header_path;
  std::uint64_t header = 0;
  while (!maps.empty()) {
    std::string_view line = take_field(maps, '\n');
    const std::string_view range = take_token(line);
    const std::string_view permissions = take_token(line);
    const std::uint64_t offset = leading_number(take_token(line), 16);
    take_token(line);
    const std::uint64_t inode = leading_number(take_token(line));
    std::string_view path = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    const std::uint64_t begin = leading_number(range, 16);

    // In a small file that lld linked, the first page is mapped once for each segment, and the first of them counts.
    const bool follows_header = path == header_path && begin - header <= 0x10000;
    if (offset == 0 && !follows_header && (inode != 0 || path == "[vdso]")) {
      header = begin;
      header_path = path;
    }
    if (permissions.find('x') == std::string_view::npos) continue;
    CodeMapping mapping{.begin = begin,
                        .end = leading_number(range.substr(range.find('-') + 1), 16),
                        .header = path == header_path && !path.empty() ? header : 0,
                        .inode = inode,
                        .deleted = path.ends_with(kDeleted)};
    if (mapping.deleted) path.remove_suffix(kDeleted.size());
    mapping.path = path;
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace causal::process
