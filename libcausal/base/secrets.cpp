#include "libcausal/base/secrets.h"

#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <map>

#include "libcausal/base/secret_signs.h"
#include "libcausal/base/short_name.h"
#include "libcausal/base/words.h"

namespace causal::inline base {
namespace {

using command::has;
using command::is_one_of;
using secrets::PasswordOption;
using secrets::Sign;

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\n\r";
constexpr std::string_view kOperators = ";&|()";

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || has("_.-", letter); }
bool is_name(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_name_letter); }
bool is_quote(char letter) { return letter == '"' || letter == '\''; }

std::string_view unquoted(std::string_view word) {
  const bool is_quoted = word.size() >= 2 && is_quote(word.front()) && word.back() == word.front();
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

/// Splits as a shell does, but leaves quotes in place. Each operator is a word.
std::vector<std::string_view> words_of_script(std::string_view script) {
  std::vector<std::string_view> words;
  for (std::size_t at = 0; (at = script.find_first_not_of(kBlanks, at)) != kNowhere;) {
    const std::size_t begin = at;
    for (; at < script.size() && !has(kBlanks, script[at]) && !has(kOperators, script[at]); ++at) {
      if (script[at] == '\\') {
        ++at;
      } else if (is_quote(script[at])) {
        const char quote = script[at];
        while (++at < script.size() && script[at] != quote) at += quote == '"' && script[at] == '\\' ? 1 : 0;
      }
    }
    at = std::min(std::max(at, begin + 1), script.size());
    words.push_back(script.substr(begin, at - begin));
  }
  return words;
}

/// The value at the start of `text`, which is the rest of a query, a connection string or some JSON.
std::string_view value_at_start(std::string_view text) {
  text = trim(text);
  if (text.starts_with("\\\"")) return text.substr(2, text.find("\\\"", 2) - 2);
  if (!text.empty() && is_quote(text.front())) return text.substr(1, text.find(text.front(), 1) - 1);
  return text.substr(0, text.find_first_of(text.starts_with('{') ? ";" : "&;\"'"));
}

/// Finds the secrets in some text, as views of it.
class SecretFinder {
 public:
  void search_command(std::span<const std::string_view> words, int depth = 0) {
    Context context;
    for (const std::string_view whole : words) {
      const std::string_view word = depth > 0 ? unquoted(whole) : whole;
      if (whole.size() == 1 && has(kOperators, whole.front())) {
        context = {};
        continue;
      }
      if (!hide_by_option(context, word) && !hide_by_last_word(context, word)) search_word(word, context.last, depth);
      context.take(word);
    }
  }

  /// `text` is one of those searched, or holds them.
  [[nodiscard]] std::string cleaned(std::string_view text) const {
    std::string result;
    const char* kept_from = text.begin();
    for (auto secret = found_.lower_bound(text.begin()); secret != found_.lower_bound(text.end()); ++secret) {
      if (secret->first >= kept_from) result.append(kept_from, secret->first).append(kHidden);
      kept_from = std::max(kept_from, secret->second);
    }
    return result.append(kept_from, text.end());
  }

 private:
  /// What the words so far say of the next.
  struct Context {
    std::string_view last;
    std::string_view before_last;
    std::vector<PasswordOption> options;  ///< Of any program named so far, since `sudo` or `env` may come first.
    bool has_user = false;

    void take(std::string_view word) {
      before_last = std::exchange(last, word);
      has_user = has_user || is_one_of(word, {"-u", "-U", "--user", "--username"});
      const std::string_view program = command::file_name(word);
      for (const PasswordOption& option : secrets::password_options()) {
        const bool is_known = std::ranges::count(options, option.option, &PasswordOption::option) > 0;
        if (!is_known && program.starts_with(option.program) && !has(program, '.')) options.push_back(option);
      }
    }
  };

  bool hide(std::string_view secret) {
    if (secret.empty()) return false;
    const char*& end = found_.try_emplace(secret.begin(), secret.end()).first->second;
    end = std::max(end, secret.end());
    return true;
  }

  bool hide_by_option(Context& context, std::string_view word) {
    for (auto known = context.options.begin(); known != context.options.end(); ++known) {
      const bool follows = context.last == known->option && known->form != PasswordOption::Form::kAttached;
      if (!follows && !word.starts_with(known->option)) continue;
      std::string_view value = follows ? word : unquoted(word.substr(known->option.size()));
      if (known->form == PasswordOption::Form::kAfterUser)
        value.remove_prefix(std::min(value.find_first_of(":%"), value.size() - 1) + 1);
      if (!hide(value)) continue;
      context.options.erase(known);  // In `sshpass -p SECRET ssh -p 22`, the second is a port.
      return true;
    }
    return context.has_user && context.last == "-p" && !word.starts_with('-') && !parse_number<int>(word) && hide(word);
  }

  bool hide_by_last_word(const Context& context, std::string_view word) {
    std::string_view name = context.last;
    if (word.starts_with("--") || word == "=" || (word.starts_with('-') && word.size() == 2)) return false;
    if (boost::iequals(name, "by") && boost::iequals(context.before_last, "identified")) return hide(word);
    if (is_one_of(name, {"AUTH", "Basic"})) return hide(word);
    const bool is_assigned = name == "=" || name.ends_with(':');
    if (is_assigned) name = name == "=" ? context.before_last : unquoted(name.substr(0, name.size() - 1));
    if (!is_name(name)) return false;
    const Sign sign = secrets::sign_of(name);
    if (name.starts_with('-')) return secrets::is_secret_value(sign, word) && hide(word);
    // A program, or a target of make, may well be called `token`.
    const bool may_be_step = !is_assigned && (context.before_last.empty() || is_one_of(name, {"token", "secret"}));
    return sign == Sign::kStrong && !may_be_step && !word.starts_with('-') && hide(word);
  }

  void search_word(std::string_view word, std::string_view last, int depth) {
    constexpr int kDeepestScript = 8;
    if (word.find("PRIVATE KEY-----") != kNowhere) hide(word.substr(std::min(word.find("-----"), word.size())));
    const bool has_blanks = word.find_first_of(kBlanks) != kNowhere;
    if (!(has_blanks && command::precedes_script(last)) && hide_whole_value(word)) return;
    search_pairs(word, has_blanks);
    search_addresses(word);
    search_tokens(word);
    if (!has_blanks) return;
    if (depth == kDeepestScript) return (void)hide(word);
    // `--command="mysql -pSECRET"` is one word to a shell.
    const std::size_t quote = is_quote(word.back()) ? word.find(word.back()) : kNowhere;
    const bool is_one_word = words_of_script(word).size() == 1 && quote + 1 < word.size();
    search_command(words_of_script(is_one_word && quote != kNowhere ? unquoted(word.substr(quote)) : word), depth + 1);
  }

  /// `--password=a b&c` and `Authorization: Bearer x` are secret to their ends.
  bool hide_whole_value(std::string_view word) {
    const std::size_t mark = std::ranges::find_if_not(word, is_name_letter) - word.begin();
    if (mark == word.size() || !has("=:", word[mark]) || word.substr(mark).starts_with("::")) return false;
    const std::string_view name = word.substr(0, mark);
    const std::string_view value = unquoted(trim(word.substr(mark + 1)));
    const Sign sign = secrets::sign_of(name);
    if (word[mark] == ':') return (sign == Sign::kStrong || (sign == Sign::kWeak && !has(name, '.'))) && hide(value);
    return secrets::is_secret_value(sign, value) && hide(value);
  }

  void search_pairs(std::string_view word, bool has_blanks) {
    for (std::size_t mark = 0; (mark = word.find_first_of("=:", mark + 1)) != kNowhere;) {
      std::string_view name = word.substr(0, mark);
      while (!name.empty() && (is_quote(name.back()) || name.back() == '\\')) name.remove_suffix(1);
      const bool is_quoted = name.size() < mark;
      name = {std::find_if_not(name.rbegin(), name.rend(), is_name_letter).base(), name.end()};
      const Sign sign = secrets::sign_of(name);
      if (sign == Sign::kNone) continue;
      const std::string_view rest = word.substr(mark + 1);
      // `auth::token::parse` and `token.c:12` have no value.
      if (word[mark] == ':' && !is_quoted && (sign != Sign::kStrong || !rest.starts_with(' '))) continue;
      std::string_view value = value_at_start(rest);
      if (has_blanks && word[mark] == '=' && value.data() == rest.data())
        value = value.substr(0, value.find_first_of(kBlanks));
      if (secrets::is_secret_value(sign, value) && hide(value)) mark = value.end() - word.begin() - 1;
    }
  }

  /// `scheme://USER:SECRET@host`, `scheme://TOKEN@host`, and `USER:SECRET@host`.
  void search_addresses(std::string_view text) {
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
      if (const std::size_t hook = word.find("hooks.slack.com/"); hook != kNowhere)
        hide(word.substr(word.find('/', hook) + 1));
      if (word.find("://") == kNowhere) search_user(word, false);
      for (std::size_t scheme = word.find("://"); scheme != kNowhere;) {
        const std::size_t next = word.find("://", scheme + 3);
        search_user(word.substr(scheme + 3, next - scheme - 3), true);
        scheme = next;
      }
    }
  }

  void search_user(std::string_view address, bool has_scheme) {
    constexpr std::size_t kLongestUser = 20;
    const std::size_t at = address.rfind('@');
    if (at == kNowhere || address.substr(at).starts_with("@sha256:")) return;
    const std::string_view user = address.substr(0, at);
    const std::size_t colon = user.find(':');
    if (has(user.substr(0, colon), '/')) return;
    if (colon == kNowhere) return (void)(has_scheme && user.size() >= kLongestUser && hide(user));
    const std::string_view password = user.substr(colon + 1);
    const bool is_port_and_path = has(password, '/') && parse_number<int>(command::before_first(password, '/'));
    if (!is_port_and_path && (has_scheme || !password.starts_with('/'))) hide(password);
  }

  void search_tokens(std::string_view word) {
    for (const char* at = word.begin(); at != word.end();) {
      const char* const begin = std::find_if(at, word.end(), is_name_letter);
      at = std::find_if_not(begin, word.end(), is_name_letter);
      if (secrets::is_known_token({begin, at})) hide({begin, at});
    }
    // Within a path, what looks random is a hash.
    const std::string_view value = unquoted(word.substr(word.find('=') + 1));
    if (secrets::looks_random(value) || secrets::looks_random(word)) hide(secrets::looks_random(value) ? value : word);
  }

  std::map<const char*, const char*> found_;  ///< From where each begins to where it ends.
};

}  // namespace

std::vector<std::string> without_secrets(const std::vector<std::string>& command) {
  SecretFinder finder;
  finder.search_command(std::vector<std::string_view>(command.begin(), command.end()));
  std::vector<std::string> words;
  words.reserve(command.size());
  for (const std::string& word : command) words.push_back(finder.cleaned(word));
  return words;
}

std::string without_secrets(std::string_view script) {
  SecretFinder finder;
  finder.search_command({{"-c", script}});
  return finder.cleaned(script);
}

}  // namespace causal::base
