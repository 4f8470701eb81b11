#include "libcausal/symbols/names.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>

#include "libcausal/symbols/demangle.h"

namespace causal::symbols {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool is_identifier_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// The length of a leading `operator<<` or the like, whose brackets do not pair up; else 0.
std::size_t operator_length(std::string_view text) {
  constexpr std::string_view kKeyword = "operator";
  if (!text.starts_with(kKeyword)) return 0;
  if (text.substr(kKeyword.size()).starts_with("()")) return kKeyword.size() + 2;
  return std::min(text.find_first_not_of("<>=-", kKeyword.size()), text.size());
}

/// Drops parameter lists outside template arguments, such as those of the function around a lambda.
std::string without_parameters(std::string_view name) {
  std::string result;
  int angles = 0;
  int parentheses = 0;
  while (!name.empty()) {
    const char c = name.front();
    const std::size_t length = std::max<std::size_t>(operator_length(name), name.starts_with("->") ? 2 : 1);
    if (angles == 0 && c == '(') ++parentheses;
    if (parentheses == 0) {
      angles += static_cast<int>(c == '<') - static_cast<int>(c == '>' && angles > 0);
      result += name.substr(0, length);
    }
    name.remove_prefix(length);
    if (c == ')' && parentheses > 0 && --parentheses == 0 && name.starts_with(" const")) name.remove_prefix(6);
  }
  return result;
}

void erase_spans(std::string& text, std::string_view opening, std::string_view closing) {
  for (auto at = text.find(opening); at != kNowhere; at = text.find(opening, at)) {
    const auto end = text.find(closing, at + opening.size());
    if (end == kNowhere) return;
    text.erase(at, end + closing.size() - at);
  }
}

std::string tidy_name(std::string name) {
  erase_spans(name, "(anonymous namespace)", "::");
  erase_spans(name, "[abi:", "]");
  name = without_parameters(name);
  if (name.ends_with("}::operator()")) name.resize(name.rfind("::"));
  return name;
}

std::string_view last_scope(std::string_view name) {
  const auto separator = name.rfind("::");
  return separator == kNowhere ? name : name.substr(separator + 2);
}

bool ends_with_scopes(std::string_view name, std::string_view tail) {
  return name.ends_with(tail) && (name.size() == tail.size() || name[name.size() - tail.size() - 1] == ':');
}

std::string_view without_description(std::string_view name) {
  return name.ends_with(']') ? name.substr(0, name.find(" [", name.find("+0x"))) : name;
}

std::string lower_case(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) result += static_cast<char>(std::tolower(c));
  return result;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replacing = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replacing, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

bool is_mangled(std::string_view symbol) { return symbol.starts_with("_Z") || symbol.starts_with("_R"); }

std::string_view without_clone_suffix(std::string_view symbol) {
  // Rust's older mangling and Go's names hold dots of their own, so only known suffixes are cut.
  for (const std::string_view suffix : {".cold", ".part.", ".isra.", ".constprop.", ".lto_priv.", ".llvm.",
                                        ".localalias", ".__uniq.", ".specialized.", "._omp_fn."}) {
    const auto at = symbol.find(suffix);
    if (at == kNowhere || at == 0) continue;
    const std::string_view rest = symbol.substr(at + suffix.size());
    if (suffix.ends_with('.') || rest.empty() || rest.front() == '.') symbol = symbol.substr(0, at);
  }
  return symbol;
}

bool is_continuation(std::string_view symbol) {
  const std::string_view suffix = symbol.substr(without_clone_suffix(symbol).size());
  return suffix.find(".cold") != kNowhere || suffix.find(".part.") != kNowhere || suffix.find("._omp_fn.") != kNowhere;
}

std::string readable_name(std::string_view symbol) {
  std::string plain(without_clone_suffix(symbol));
  if (!is_mangled(plain)) return plain;
  std::string demangled = demangle(plain);
  return demangled.empty() ? plain : tidy_name(std::move(demangled));
}

std::string offset_name(std::string_view module, std::uint64_t offset) {
  char digits[16];
  return std::string(module) + "+0x" + std::string(digits, std::to_chars(digits, std::end(digits), offset, 16).ptr);
}

std::optional<std::uint64_t> parse_offset_name(std::string_view module, std::string_view name) {
  const std::string prefix = std::string(module) + "+0x";
  if (!name.starts_with(prefix)) return std::nullopt;
  name = without_description(name);
  std::uint64_t offset = 0;
  const auto [end, error] = std::from_chars(name.data() + prefix.size(), name.data() + name.size(), offset, 16);
  return error == std::errc() && end == name.data() + name.size() ? std::optional(offset) : std::nullopt;
}

bool answers_to(std::string_view shown, std::string_view typed) {
  shown = without_description(shown);
  typed = without_description(typed);
  if (ends_with_scopes(shown, typed) || ends_with_scopes(shown.substr(0, shown.rfind('(')), typed)) return true;
  const std::size_t bar = shown.find(kAlternative);
  return bar != kNowhere &&
         (answers_to(shown.substr(0, bar), typed) || answers_to(shown.substr(bar + kAlternative.size()), typed));
}

std::string without_generics(std::string_view name) {
  std::string result;
  int depth = 0;
  if (name.starts_with('<')) {
    result = name.substr(1, name.find_first_of("<> ", 1) - 1);
  }
  while (!name.empty()) {
    const char c = name.front();
    const std::size_t length = std::max<std::size_t>(operator_length(name), name.starts_with("->") ? 2 : 1);
    if (c == '<' && depth++ == 0 && result.ends_with("::")) result.resize(result.size() - 2);
    if (depth == 0) result += name.substr(0, length);
    if (c == '>' && depth > 0) --depth;
    name.remove_prefix(length);
  }
  if (result.ends_with(' ')) result.pop_back();
  return result;
}

NameQuery::NameQuery(std::string_view text)
    : symbol_(is_mangled(text) ? without_clone_suffix(text) : ""), name_(tidy_name(readable_name(text))) {
  if (name_.starts_with("::")) name_.erase(0, 2);
  identifier_ = last_scope(without_generics(name_));
  if (identifier_.starts_with("operator") || !std::ranges::all_of(identifier_, is_identifier_character)) {
    identifier_.clear();
  }
}

bool NameQuery::may_match(std::string_view unqualified) const { return unqualified.starts_with(identifier_); }

bool NameQuery::may_match_symbol(std::string_view symbol) const { return symbol.find(identifier_) != kNowhere; }

bool NameQuery::matches(std::string_view readable, std::string_view symbol) const {
  if (!symbol_.empty() && !symbol.empty()) return without_clone_suffix(symbol) == symbol_;
  return !name_.empty() && (ends_with_scopes(readable, name_) || ends_with_scopes(without_generics(readable), name_));
}

bool NameQuery::is_whole(std::string_view readable) const {
  return readable == name_ || without_generics(readable) == name_;
}

std::vector<std::string> NameQuery::similar(const std::set<std::string>& names) const {
  constexpr std::size_t kMostSuggestions = 5;
  const std::string wanted = lower_case(last_scope(without_generics(name_)));
  const std::size_t tolerance = 1 + wanted.size() / 4;
  std::set<std::pair<std::size_t, std::string>> ranked;
  for (const std::string& name : names) {
    std::string plain = without_generics(name);
    const std::string candidate = lower_case(last_scope(plain));
    const std::size_t distance = edit_distance(wanted, candidate);
    if (distance <= tolerance || (wanted.size() > 2 && candidate.find(wanted) != kNowhere)) {
      ranked.emplace(distance, std::move(plain));
    }
  }
  std::vector<std::string> best;
  for (const auto& [distance, name] : ranked) {
    if (best.size() < kMostSuggestions) best.push_back(name);
  }
  return best;
}

}  // namespace causal::symbols
