// Frames, and what perf prints around them.
#include "formats/kernel_marks.h"
#include "formats/perf_syntax.h"
#include "formats/perf_words.h"

namespace causal::formats {
namespace {

using namespace perf_words;

/// Where the brackets that end `text` open.
std::size_t opening_bracket(std::string_view text) {
  int depth = 0;
  for (std::size_t index = text.size(); index-- > 0;) {
    depth += (text[index] == ')' ? 1 : 0) - (text[index] == '(' ? 1 : 0);
    if (depth == 0) return index;
  }
  return kNowhere;
}

/// Where the brackets that open at `open` close.
std::size_t closing_bracket(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t index = open; index < text.size(); ++index) {
    depth += (text[index] == '(' ? 1 : 0) - (text[index] == ')' ? 1 : 0);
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

/// Without the fields that announce themselves: registers, instructions and the target of a branch.
std::string_view before_marked_fields(std::string_view text) {
  for (std::size_t index = 1; index < text.size(); ++index) {
    if (text[index - 1] != ' ' || text[index] == ' ') continue;
    const std::string_view field = text.substr(index);
    if (field.starts_with("ABI:") || field.starts_with("ilen: ") || field.starts_with("insn: ") ||
        field.starts_with('\t') || field.starts_with("=> ")) {
      return text.substr(0, index - 1);
    }
  }
  return text;
}

/// `text` starts with a frame. Branch stacks, a physical address and page sizes may follow it.
std::string_view only_frame(std::string_view text) {
  for (std::size_t open = text.find(" ("); open != kNowhere; open = text.find(" (", open + 1)) {
    const std::string_view name = text.substr(0, open);
    const bool is_module = text.substr(open).starts_with(" (/") || text.substr(open).starts_with(" ([kernel") ||
                           name.ends_with(kUnknownName) || without_offset(last_word(name)) != last_word(name);
    if (!is_module) continue;
    // A path's own brackets need not match.
    const std::size_t close = closing_bracket(text, open + 1);
    return close == kNowhere || text.substr(close + 1).starts_with('/') ? text : text.substr(0, close + 1);
  }
  text = trim(text);
  const std::string_view size = last_word(text);
  const bool is_page_size =
      size == "N/A" || (is_digits(size.substr(0, size.size() - 1)) && size.find_first_of("KMG") != kNowhere);
  if (is_page_size) text = without_last_word(text);
  return last_field_width(text) == kAddressColumns && is_address(last_word(text)) ? without_last_word(text) : text;
}

/// As in `sched:sched_switch`, and not in `cycles:pp`.
bool is_tracepoint(std::string_view event) {
  const std::size_t colon = event.find(':');
  return colon != kNowhere && event.find_first_not_of(":ukhIGHpPSDWebRX", colon) != kNowhere;
}

}  // namespace

std::optional<std::size_t> find_address_column(std::string_view text) {
  // The address of the data and its weight come earlier, and look the same.
  std::optional<std::size_t> last;
  text = before_marked_fields(text);
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t start = text.size() - rest.size();
    const std::string_view word = take_word(rest);
    const std::size_t end = text.size() - rest.size();
    const bool is_named =
        rest.size() > 1 && rest[0] == ' ' && !is_blank(rest[1]) && !is_digit(rest[1]) && rest[1] != '|';
    if (is_named && end - start > kAddressColumns && is_address(word)) last = end - kAddressColumns - 1;
  }
  return last;
}

std::optional<PerfFrame> parse_header_frame(const PerfHeader& header) {
  if (trim(header.rest).empty()) return std::nullopt;
  const std::optional<std::size_t> column = find_address_column(header.rest);
  if (!column && is_tracepoint(header.event) && !trim(header.rest).ends_with(')')) return std::nullopt;
  return parse_perf_frame(only_frame(before_marked_fields(header.rest.substr(column.value_or(0)))));
}

bool is_perf_annotation(std::string_view line) {
  if (line.size() > 1 && line[0] == '|' && is_digit(line[1])) return true;
  if (!line.starts_with('\t')) return line.find("\tmetric: ") != kNowhere;
  const std::string_view word = take_word(line);
  return word.ends_with(':') || (word.size() == kAddressColumns && line.starts_with('\t') && !line.ends_with(')'));
}

std::optional<PerfFrame> parse_perf_frame(std::string_view line) {
  const std::string_view address = take_word(line);
  if (!is_address(address)) return std::nullopt;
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
  // A loadable module may be named as `[ext4]`, and then only its place in the upper half of memory tells.
  const bool is_high = address.size() == kAddressColumns && address.starts_with("ffff");
  if (is_kernel_module(frame.module) || (is_high && frame.module != kUnknownName)) frame.module = kKernelModule;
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

}  // namespace causal::formats
