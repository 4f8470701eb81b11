// Function names as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace causal::symbols {

/// Stands between the names of functions that were folded into one.
inline constexpr std::string_view kAlternative = " | ";

bool is_mangled(std::string_view symbol);
/// `parse` for `parse.isra.0` and the like.
std::string_view without_clone_suffix(std::string_view symbol);
/// Whether the compiler split this code off a function, as `parse.cold` or `parse.part.0`: calls do not start there.
bool is_continuation(std::string_view symbol);

/// Demangled and qualified, without parameters, return type, hash, ABI tag or clone suffix.
std::string readable_name(std::string_view symbol);
/// `libz.so.1+0x4970`.
std::string offset_name(std::string_view module, std::uint64_t offset);
/// The inverse of `offset_name`, for that module. A description in brackets may follow.
std::optional<std::uint64_t> parse_offset_name(std::string_view module, std::string_view name);
/// Whether `typed` is the name that a report shows or a tail of it, if need be without parameters or description.
/// Folded code answers to the name of each of its functions.
bool answers_to(std::string_view shown, std::string_view typed);

/// `vector::push_back` for `vector<int>::push_back`, and `Queue::drop` for Rust's `<Queue as Drop>::drop`.
std::string without_generics(std::string_view name);

/// A function's name as a user gave it.
class NameQuery {
 public:
  explicit NameQuery(std::string_view text);

  /// Whether a function of this unqualified name could match; cheaper than working out the whole name.
  [[nodiscard]] bool may_match(std::string_view unqualified) const;
  [[nodiscard]] bool may_match_symbol(std::string_view symbol) const;
  /// Leading scopes and template arguments may have been left out. A mangled name picks one overload.
  [[nodiscard]] bool matches(std::string_view readable, std::string_view symbol) const;
  /// Whether no scope was left out.
  [[nodiscard]] bool is_whole(std::string_view readable) const;
  /// A few of `names` that may have been meant, best first.
  [[nodiscard]] std::vector<std::string> similar(const std::set<std::string>& names) const;

 private:
  std::string symbol_;  ///< Only if the name was given mangled.
  std::string name_;
  std::string identifier_;  ///< The last component, if it would appear as it is in a mangled name.
};

}  // namespace causal::symbols
