// A sample's first line.
#include "formats/perf_syntax.h"
#include "formats/perf_words.h"

namespace causal::formats {
namespace {

using namespace perf_words;

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && parse_number<int>(word.substr(1, word.size() - 2));
}

bool parse_ids(std::string_view word, PerfHeader& header) {
  const std::size_t slash = word.find('/');
  const auto pid = parse_number<int>(word.substr(0, slash));
  const auto tid = slash == kNowhere ? pid : parse_number<int>(word.substr(slash + 1));
  if (!pid || !tid) return false;
  header.pid = *pid;
  header.tid = *tid;
  header.has_ids = true;
  return true;
}

/// `-F +tod` prints `2026-03-01 14:30:00.000000`.
std::string_view without_date(std::string_view text) {
  const std::string_view time = last_word(text);
  if (time.find(':') == kNowhere) return text;
  const std::string_view date = last_word(without_last_word(text));
  const bool is_date = std::ranges::count(time, ':') == 2 && std::ranges::count(date, '-') == 2 && is_digit(time[0]);
  return is_date ? without_last_word(without_last_word(text)) : text;
}

/// `--Latency` prints the core in three columns with no brackets, after an id in five or more.
bool ends_in_bare_cpu(std::string_view text) {
  if (last_field_width(text) != 4 || !is_digits(last_word(text))) return false;
  const std::string_view before = without_last_word(text);
  PerfHeader unused;
  return last_field_width(before) > 5 && parse_ids(last_word(before), unused);
}

/// Reads from the right, since only the name can hold blanks. Returns whether it found more than a name.
bool parse_thread(std::string_view text, PerfHeader& header) {
  const std::string_view whole = trim(text);
  constexpr std::string_view kPaddingOfMisc = "     ";
  const bool is_padded = text.ends_with(kPaddingOfMisc);
  text = without_date(whole);
  // The letters of `-F +misc`.
  if (last_word(text).find_first_not_of("KUHGgMESp") == kNowhere) {
    const std::string_view before = without_last_word(text);
    if (is_padded || text.size() < whole.size() || is_cpu(last_word(before)) || parse_ids(last_word(before), header))
      text = before;
  }
  if (is_cpu(last_word(text)) || ends_in_bare_cpu(text)) text = without_last_word(text);
  header.comm_and_ids = text;
  if (parse_ids(last_word(text), header)) text = without_last_word(text);
  header.comm = text;
  return text.size() != whole.size();
}

/// Takes a period off the end of `text`, which is a line's start.
void take_period(std::string_view& text, PerfHeader& header) {
  const std::string_view word = last_word(trim(text));
  const auto number = parse_number<std::uint64_t>(word);
  if (!number) return;
  const std::string_view earlier(text.data(), word.data());
  const std::string_view before = last_word(trim(earlier));
  const bool is_padded = before.empty() ? earlier.size() + word.size() == std::max(word.size(), kPeriodColumns)
                                        : last_field_width(trim(text)) > kPeriodColumns;
  PerfHeader ids;
  if (is_padded || is_cpu(before) || (before.find('/') != kNowhere && parse_ids(before, ids) && ids.pid != 0)) {
    header.period = number;
    text = trim(earlier);
  }
}

/// The time that ends just before `colon`, with at least milliseconds.
std::string_view time_before(std::string_view line, std::size_t colon) {
  constexpr std::size_t kLeastDecimals = 3;
  std::size_t start = colon;
  while (start > 0 && is_digit(line[start - 1])) --start;
  if (colon - start < kLeastDecimals || start < 2 || line[--start] != '.') return {};
  while (start > 0 && is_digit(line[start - 1])) --start;
  return start == 0 || is_blank(line[start - 1]) ? line.substr(start, colon - start) : std::string_view();
}

bool ends_field(std::string_view line, std::size_t colon) {
  return colon + 1 == line.size() || is_blank(line[colon + 1]);
}

void parse_after_time(std::string_view text, PerfHeader& header) {
  std::string_view after = text;
  std::string_view word = take_word(after);
  if (const auto number = parse_number<std::uint64_t>(word)) {
    const std::string_view after_number = after;
    word = take_word(after);
    if (word.ends_with(':') || text.size() - after_number.size() <= kAddressColumns) {
      header.period = number;
      text = after_number;
    }
  }
  // An event with no name of its own, such as `raw 0x3c:`.
  if (word == "raw" && take_word(after).ends_with(':')) word = {word.data(), after.data()};
  if (word.ends_with(':') || word.starts_with("PERF_RECORD_")) {
    header.event = word.substr(0, word.size() - (word.ends_with(':') ? 1 : 0));
    text = after;
  }
  header.rest = text;
}

/// Where the fields begin that follow a header's event, or would: addresses and weights, which are as wide as those.
std::size_t find_wide_fields(std::string_view line) {
  std::string_view rest = line;
  // The first word may be a padded name, and a thread's id is padded on its right.
  for (std::string_view word = take_word(rest); !rest.empty();) {
    const std::size_t start = line.size() - rest.size();
    const std::size_t least = kAddressColumns + (word.find('/') != kNowhere ? 2 : 1);
    word = take_word(rest);
    const std::size_t end = line.size() - rest.size();
    if (is_address(word) && end - start >= least) return end - kAddressColumns - 1;
  }
  return line.size();
}

}  // namespace

std::optional<PerfHeader> parse_timed_header(std::string_view line) {
  for (std::size_t colon = line.find(':'); colon != kNowhere; colon = line.find(':', colon + 1)) {
    const std::string_view time = ends_field(line, colon) ? time_before(line, colon) : std::string_view();
    if (time.empty()) continue;
    PerfHeader header;
    header.seconds = parse_number<double>(time);
    parse_thread(line.substr(0, colon - time.size()), header);
    parse_after_time(line.substr(colon + 1), header);
    return header;
  }
  return std::nullopt;
}

std::optional<PerfHeader> parse_untimed_header(std::string_view line) {
  for (std::size_t colon = line.find(':'); colon != kNowhere; colon = line.find(':', colon + 1)) {
    if (!ends_field(line, colon)) continue;
    PerfHeader header;
    header.event = last_word(line.substr(0, colon));
    header.rest = line.substr(colon + 1);
    std::string_view before = line.substr(0, colon - header.event.size());
    take_period(before, header);
    if (!header.event.empty() && (parse_thread(before, header) || header.period)) return header;
  }
  return std::nullopt;
}

PerfHeader parse_bare_header(std::string_view line) {
  PerfHeader header;
  const std::size_t column = std::min(find_wide_fields(line), find_address_column(line).value_or(line.size()));
  header.rest = line.substr(column);
  line = line.substr(0, column);
  if (const std::string_view word = last_word(trim(line)); word.size() > 1 && word.ends_with(':')) {
    header.event = word.substr(0, word.size() - 1);
    line = {line.data(), word.data()};
  }
  take_period(line, header);
  parse_thread(line, header);
  return header;
}

std::string perf_event_name(std::string_view event) {
  std::string_view rest = event;
  const std::string_view unit = take_field(rest, '/');
  const bool is_core =
      unit == "cpu" || unit.starts_with("cpu_") || unit.starts_with("armv") || unit.starts_with("apple_");
  if (!is_core || rest.empty()) return std::string(event);
  std::string name(take_field(rest, '/'));
  if (!rest.empty()) name.append(rest.starts_with(':') ? "" : ":").append(rest);
  return name;
}

}  // namespace causal::formats
