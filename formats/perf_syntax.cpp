#include "formats/perf_syntax.h"

#include <algorithm>

#include "libcausal/base/words.h"

namespace causal::formats {
namespace {

constexpr auto kNowhere = std::string_view::npos;
// perf pads a period to 10 columns and an address to 16, which tells them from each other and from a thread id.
constexpr std::size_t kPeriodColumns = 10;
constexpr std::size_t kAddressColumns = 16;

constexpr bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool is_hex_digit(char letter) {
  return is_digit(letter) || ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'f');
}
bool is_digits(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

bool is_address(std::string_view word) {
  if (word.starts_with("0x")) word.remove_prefix(2);
  return !word.empty() && word.size() <= kAddressColumns && std::ranges::all_of(word, is_hex_digit);
}

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && parse_number<int>(word.substr(1, word.size() - 2));
}

/// `text` has no blanks at its end.
std::string_view last_word(std::string_view text) {
  std::size_t start = text.size();
  while (start > 0 && !is_blank(text[start - 1])) --start;
  return text.substr(start);
}

std::string_view without_last_word(std::string_view text) {
  return trim(text.substr(0, text.size() - last_word(text).size()));
}

bool parse_ids(std::string_view word, PerfHeader& header) {
  const std::size_t slash = word.find('/');
  const auto pid = parse_number<int>(word.substr(0, slash));
  const auto tid = slash == kNowhere ? pid : parse_number<int>(word.substr(slash + 1));
  if (!pid || !tid) return false;
  header.pid = *pid;
  header.tid = *tid;
  return true;
}

/// Reads from the right, since only the name can hold blanks. Returns whether it found more than a name.
bool parse_thread(std::string_view text, PerfHeader& header) {
  const std::string_view whole = trim(text);
  text = whole;
  // The letters of `-F +misc`.
  if (last_word(text).find_first_not_of("KUHGgMESp") == kNowhere) {
    const std::string_view before = without_last_word(text);
    if (is_cpu(last_word(before)) || parse_ids(last_word(before), header)) text = before;
  }
  if (is_cpu(last_word(text))) text = without_last_word(text);
  if (parse_ids(last_word(text), header)) text = without_last_word(text);
  header.comm = text;
  return text.size() != whole.size();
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
  if (word.ends_with(':') || word.starts_with("PERF_RECORD_")) {
    header.event = word.substr(0, word.size() - (word.ends_with(':') ? 1 : 0));
    text = after;
  }
  header.rest = trim(text);
}

/// Where the brackets that end `text` open.
std::size_t opening_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t index = text.size(); index-- > 0;) {
    depth += (text[index] == ')' ? 1 : 0) - (text[index] == '(' ? 1 : 0);
    if (depth == 0) return index;
  }
  return kNowhere;
}

std::string_view without_offset(std::string_view name) {
  const std::size_t plus = name.rfind("+0x");
  return plus != kNowhere && is_address(name.substr(plus + 1)) ? name.substr(0, plus) : name;
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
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
    header.rest = trim(line.substr(colon + 1));
    std::string_view before = without_last_word(line.substr(0, colon));
    if (const auto number = parse_number<std::uint64_t>(last_word(before))) {
      const std::string_view earlier = without_last_word(before);
      const std::string_view word = last_word(earlier);
      if (before.size() - earlier.size() > kPeriodColumns || is_cpu(word) ||
          (word.find('/') != kNowhere && parse_ids(word, header) && header.pid != 0)) {
        header.period = number;
        before = earlier;
      }
    }
    if (!header.event.empty() && (parse_thread(before, header) || header.period)) return header;
  }
  return std::nullopt;
}

PerfHeader parse_bare_header(std::string_view line) {
  PerfHeader header;
  parse_thread(line, header);
  return header;
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  if (!is_address(take_word(line))) return std::nullopt;
  line = trim(line);
  PerfFrame frame;
  if (line.ends_with(')')) {
    std::size_t open = opening_bracket(line);
    // A path's own brackets need not match.
    if (open == kNowhere || (open > 0 && line[open - 1] != ' ')) open = line.rfind("(/");
    if (open != kNowhere && (open == 0 || line[open - 1] == ' ')) {
      frame.module = without_offset(line.substr(open + 1, line.size() - open - 2));
      line = trim(line.substr(0, open));
    }
  }
  frame.inlined = frame.module == "inlined";
  remove_suffix(frame.module, " (deleted)");
  frame.module = frame.inlined ? "" : frame.module.substr(frame.module.rfind('/') + 1);
  frame.symbol = line.empty() ? kUnknownName : without_offset(line);
  return frame;
}

std::optional<PerfSource> parse_perf_source(std::string_view line) {
  line = trim(line);
  PerfSource source;
  source.inlined = remove_suffix(line, " (inlined)");
  if (line.ends_with(')')) line = line.substr(0, line.rfind(" (discriminator "));
  if (const std::size_t open = line.rfind('['); open != kNowhere && line.ends_with(']')) {
    return is_address(line.substr(open + 1, line.size() - open - 2)) ? std::optional(source) : std::nullopt;
  }
  const std::size_t colon = line.rfind(':');
  if (colon == kNowhere || !(is_digits(line.substr(colon + 1)) || line.ends_with(":?"))) return std::nullopt;
  if (!line.starts_with("??")) source.file = line.substr(0, colon);
  source.line = parse_number<int>(line.substr(colon + 1)).value_or(0);
  return source;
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
