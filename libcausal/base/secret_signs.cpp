#include "libcausal/base/secret_signs.h"

#include <cctype>
#include <string>
#include <vector>

#include "libcausal/base/short_name.h"

namespace causal::inline base::secrets {
namespace {

using command::is_one_of;

bool is_upper(unsigned char letter) { return std::isupper(letter) != 0; }
bool is_lower(unsigned char letter) { return std::islower(letter) != 0; }
bool is_digit(unsigned char letter) { return std::isdigit(letter) != 0; }

/// `--db.apiKey2` has `db`, `api` and `key`.
std::vector<std::string> parts_of(std::string_view name) {
  std::vector<std::string> parts;
  char last = 0;
  for (const char letter : name) {
    if (is_upper(letter) || is_lower(letter)) {
      if (!is_lower(last) && !is_upper(last)) parts.emplace_back();
      if (is_lower(last) && is_upper(letter)) parts.emplace_back();
      parts.back() += static_cast<char>(std::tolower(letter));
    }
    last = letter;
  }
  return parts;
}

bool ends_with_one_of(std::string_view text, command::Words endings) {
  return std::ranges::any_of(endings, [&](std::string_view ending) { return text.ends_with(ending); });
}

/// `part` comes after `previous`, which may be empty.
Sign sign_of_part(const std::string& previous, const std::string& part) {
  if (ends_with_one_of(part, {"password", "passwd", "passphrase", "passcode", "secret", "token", "credential",
                              "credentials", "authorization", "bearer", "jwt"}) ||
      ends_with_one_of(previous + part, {"apikey", "accesskey", "secretkey", "privatekey", "authkey", "accountkey",
                                         "encryptionkey", "signingkey", "licensekey", "masterkey", "appkey",
                                         "requirepass", "storepass", "keypass", "sshpass", "masterauth"})) {
    return Sign::kStrong;
  }
  const bool is_weak = (ends_with_one_of(part, {"pass", "pwd", "auth", "key", "creds"}) && !part.ends_with("bypass")) ||
                       is_one_of(part, {"pw", "pat", "psk", "sig", "signature", "cookie", "passin", "passout"});
  return is_weak ? Sign::kWeak : Sign::kNone;
}

bool is_path(std::string_view value) {
  const std::string_view ending = command::extension(value);
  return value.starts_with('/') || value.starts_with("./") || value.starts_with("../") || value.starts_with("~/") ||
         is_one_of(ending, {"pem", "key", "crt", "json", "txt"});
}

}  // namespace

Sign sign_of(std::string_view name) {
  const std::vector<std::string> parts = parts_of(name);
  if (parts.empty() || is_one_of(parts.front(), {"no", "ask", "skip", "max", "min", "num", "jobserver"}) ||
      is_one_of(parts.back(), {"file", "path", "dir", "fd", "stdin", "env", "name", "type", "limit", "count", "length",
                               "size", "ttl", "timeout", "url", "endpoint", "prompt", "command", "helper"})) {
    return Sign::kNone;
  }
  Sign sign = Sign::kNone;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Sign own = sign_of_part(i > 0 ? parts[i - 1] : "", parts[i]);
    sign = std::max(sign, i + 1 == parts.size() ? own : own == Sign::kStrong ? Sign::kWithin : Sign::kNone);
  }
  return sign;
}

bool is_secret_value(Sign sign, std::string_view value) {
  if (sign == Sign::kNone || is_one_of(value, {"", "0", "1", "true", "false", "on", "off", "ON", "OFF", "yes", "no"}))
    return false;
  constexpr std::size_t kLongestSetting = 3;
  return sign != Sign::kWeak || (value.size() > kLongestSetting && !is_path(value));
}

bool is_known_token(std::string_view word) {
  constexpr std::size_t kShortestToken = 16;
  constexpr std::string_view kPrefixes[] = {
      "ghp_",     "gho_",     "ghu_",     "ghs_",   "ghr_", "github_pat_", "glpat-", "glrt-",   "xoxb-", "xoxp-",
      "xoxa-",    "xoxs-",    "xapp-",    "sk-",    "AKIA", "ASIA",        "AIza",   "ya29.",   "hf_",   "npm_",
      "sk_live_", "sk_test_", "rk_live_", "whsec_", "eyJ",  "pypi-Ag",     "hvs.",   "dop_v1_", "SG.",   "dckr_pat_"};
  if (word.size() < kShortestToken) return false;
  const auto* prefix = std::ranges::find_if(kPrefixes, [&](std::string_view start) { return word.starts_with(start); });
  if (prefix == std::end(kPrefixes)) return false;
  // `npm_config_cache` and `sk-learn-model.py` are made of words.
  const std::string_view body = word.substr(prefix->size());
  return std::ranges::any_of(body, is_upper) || std::ranges::count_if(body, is_digit) > 2 ||
         body.find_first_of("-_.") == std::string_view::npos;
}

bool looks_random(std::string_view word) {
  constexpr std::size_t kShortestHexKey = 32;
  constexpr std::size_t kShortestKey = 20;
  if (word.size() < kShortestKey || word.starts_with('/') || word.starts_with('-') || word.starts_with("_Z") ||
      word.starts_with("_R")) {
    return false;
  }
  if (std::ranges::all_of(word, [](unsigned char letter) { return std::isxdigit(letter) != 0; }))
    return word.size() >= kShortestHexKey;
  const auto kind_of = [](char letter) { return is_upper(letter) ? 0 : is_lower(letter) ? 1 : 2; };
  std::size_t changes = 0;
  for (std::size_t i = 1; i < word.size(); ++i) {
    if (std::isalnum(static_cast<unsigned char>(word[i])) == 0 && !command::has("+/=-_", word[i])) return false;
    const bool goes_on_from_capital = is_upper(word[i - 1]) && is_lower(word[i]);
    if (kind_of(word[i]) != kind_of(word[i - 1]) && !goes_on_from_capital) ++changes;
  }
  // In base 64 that happens at 46% of the letters, and in names once or twice to a word.
  return std::ranges::any_of(word, is_upper) && std::ranges::any_of(word, is_lower) &&
         std::ranges::any_of(word, is_digit) && 10 * changes >= 3 * word.size();
}

std::span<const PasswordOption> password_options() {
  using enum PasswordOption::Form;
  static constexpr PasswordOption kOptions[] = {{"mysql", "-p", kAttached},
                                                {"mariadb", "-p", kAttached},
                                                {"7z", "-p", kAttached},
                                                {"rar", "-p", kAttached},
                                                {"unrar", "-p", kAttached},
                                                {"sshpass", "-p"},
                                                {"mongo", "-p"},
                                                {"cqlsh", "-p"},
                                                {"login", "-p"},
                                                {"redis-", "-a"},
                                                {"valkey-", "-a"},
                                                {"memtier", "-a"},
                                                {"ldap", "-w"},
                                                {"zip", "-P"},
                                                {"unzip", "-P"},
                                                {"sqlcmd", "-P"},
                                                {"bcp", "-P"},
                                                {"mosquitto_", "-P"},
                                                {"ipmitool", "-P"},
                                                {"ssh-keygen", "-N"},
                                                {"ssh-keygen", "-P"},
                                                {"openssl", "-k"},
                                                {"openssl", "-K"},
                                                {"curl", "-u", kAfterUser},
                                                {"curl", "-U", kAfterUser},
                                                {"curl", "--user", kAfterUser},
                                                {"curl", "--proxy-user", kAfterUser},
                                                {"etcdctl", "--user", kAfterUser},
                                                {"http", "-a", kAfterUser},
                                                {"ab", "-A", kAfterUser},
                                                {"smbclient", "-U", kAfterUser}};
  return kOptions;
}

}  // namespace causal::base::secrets
