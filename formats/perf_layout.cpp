#include "formats/perf_layout.h"

#include <algorithm>
#include <vector>

#include "formats/perf_syntax.h"
#include "libcausal/base/words.h"

namespace causal::formats {
namespace {

using Lines = std::vector<std::string_view>;

/// Without comments, unless they stand right above a frame, and without a last line that may be a part of one.
Lines whole_lines(std::string_view head) {
  Lines lines;
  while (head.find('\n') != std::string_view::npos) {
    std::string_view line = take_field(head, '\n');
    while (line.ends_with('\r')) line.remove_suffix(1);
    const bool is_comment = line.starts_with('#') && !head.starts_with('\t');
    if (!is_comment && !is_perf_annotation(line)) lines.push_back(trim(line).empty() ? "" : line);
  }
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  return lines;
}

bool is_tabbed_frame(std::string_view line) { return line.starts_with('\t') && parse_perf_frame(line); }
bool is_source(std::string_view line) {
  return line.starts_with("  ") && !line.starts_with("   ") && parse_perf_source(line);
}

void look_at_headers(const Lines& lines, PerfLayout& layout) {
  std::vector<double> times;
  int without_ids = 0;
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    if (line.empty() || line.starts_with('\t') || is_source(line) || line.find("PERF_RECORD_") != line.npos) continue;
    std::optional<PerfHeader> header = parse_timed_header(line);
    if (!header) header = parse_untimed_header(line);
    const bool has_frames = index + 1 < lines.size() && is_tabbed_frame(lines[index + 1]);
    if (!header && (has_frames || layout.has_only_headers)) header = parse_bare_header(line);
    if (header && !header->has_ids) ++without_ids;
    if (header && header->seconds) times.push_back(*header->seconds);
  }
  layout.has_ids = without_ids <= 1;  // One may be the rest of a line that was cut.
  layout.has_time_steps = !times.empty() && times.front() == 0 && !std::ranges::is_sorted(times);
}

}  // namespace

PerfLayout find_perf_layout(std::string_view head) {
  const Lines lines = whole_lines(head);
  PerfLayout layout{.has_tabs = std::ranges::any_of(lines, is_tabbed_frame)};
  layout.has_only_frames =
      layout.has_tabs && std::ranges::count(lines, "") > 0 && std::ranges::all_of(lines, [](std::string_view line) {
        return line.empty() || line.starts_with('\t') || is_source(line);
      });
  layout.has_only_headers = !layout.has_tabs && !lines.empty() && std::ranges::all_of(lines, [](std::string_view line) {
    return find_address_column(line) || is_source(line);
  });
  look_at_headers(lines, layout);
  return layout;
}

}  // namespace causal::formats
