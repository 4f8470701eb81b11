// What marks a piece of a command line as a secret.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace causal::inline base::secrets {

/// How surely a name, such as `--api-key` or `PGPASSWORD`, is that of a secret.
enum class Sign : std::uint8_t {
  kNone,
  kWeak,    ///< `--key` and `--pass` are as often something else.
  kWithin,  ///< `SECRET_KEY_BASE`, but also `token.c`.
  kStrong,
};

Sign sign_of(std::string_view name);

/// Whether `value`, after a name with that sign, is to be hidden.
bool is_secret_value(Sign sign, std::string_view value);

/// Whether it begins as some service's tokens do.
bool is_known_token(std::string_view word);

/// Whether it is too long and too random to be anything but a key.
bool looks_random(std::string_view word);

/// A short option with which some programs take a password.
struct PasswordOption {
  enum class Form : std::uint8_t {
    kAny,       ///< `-p SECRET` or `-pSECRET`
    kAttached,  ///< `-pSECRET`; a word after `-p` is something else.
    kAfterUser  ///< `-u USER:SECRET`
  };
  std::string_view program;  ///< The start of its name, or a subcommand.
  std::string_view option;
  Form form = Form::kAny;
};

std::span<const PasswordOption> password_options();

}  // namespace causal::base::secrets
