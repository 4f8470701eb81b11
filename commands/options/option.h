#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "libcausal/base/typed_values.h"

namespace causal::commands {

/// What an option takes.
struct Value {
  std::string name;  ///< In the help; empty for a flag.
  std::string python_type = "str";
  std::vector<std::string> choices;
};

inline const Value kFlag{"", "bool"};
inline const Value kCount{"N", "int"};
inline const Value kPercent{"PERCENT", "int"};
inline const Value kPid{"PID", "int"};
inline const Value kDuration{"TIME", "Duration"};
inline const Value kDate{"TIME", "str | float"};
inline const Value kFile{"FILE", "PathLike"};
inline const Value kLabel{"KEY=VALUE", "Labels"};
inline const Value kName{"NAME"};
inline const Value kGlob{"GLOB"};
inline const Value kLine{"FILE:LINE"};

Value one_of(std::vector<std::string> choices);

class Option {
 public:
  /// `names` is such as `line` or `output,o`. The field's type says how text is read; a vector makes it repeatable.
  template <class Field>
  Option(const std::string& names, Value value, Field& field, std::string help)
      : names(names),
        name(names.substr(0, names.find(','))),
        value(std::move(value)),
        help(std::move(help)),
        repeats(kIsVector<Field>),
        read_([&field](const Text& text) { read(text, field); }) {}

  /// For one that Python's calls have no use for, or take in another way.
  Option&& no_keyword() && { return is_keyword = false, std::move(*this); }

  /// Stores one value. Throws `Error`, which has the `spelling` that the user knows the option by.
  void take(const std::string& text, const std::string& spelling) const;
  [[nodiscard]] std::string keyword() const;

  std::string names;
  std::string name;
  Value value;
  std::string help;
  bool repeats;
  bool is_keyword = true;

 private:
  struct Text {
    std::string text;
    std::string spelling;
    bool is_percent;
  };

  template <class Field>
  static constexpr bool kIsVector = requires(Field field) {
    field.emplace_back();
  };

  static void read(const Text& /*given*/, bool& field) { field = true; }
  static void read(const Text& given, std::string& field) { field = given.text; }
  static void read(const Text& given, std::filesystem::path& field) { field = given.text; }
  static void read(const Text& given, Nanoseconds& field) { field = parse_duration(given.text, given.spelling); }
  static void read(const Text& given, double& field) { field = parse_percent(given.text, given.spelling); }
  static void read(const Text& given, int& field);
  static void read(const Text& given, std::uint64_t& field);
  template <class Field>
  static void read(const Text& given, std::optional<Field>& field) {
    read(given, field.emplace());
  }
  template <class Field>
  static void read(const Text& given, std::vector<Field>& field) {
    read(given, field.emplace_back());
  }

  std::function<void(const Text&)> read_;
};

using Options = std::vector<Option>;

Options operator+(Options first, const Options& more);

/// All that the command line, its help and completion, and Python's keywords know of a verb. The options refer to the
/// fields of the struct that this was made from.
struct Syntax {
  std::string usage;
  Options options;
  bool takes_program = false;  ///< The first word that is not an option, and all after it, is a program's command line.
};

}  // namespace causal::commands
