// What a process is called for short. The runtime uses this too, so nothing here allocates, throws or calls libc.
// A `line` is a command line as the kernel keeps it: words with a NUL between them.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace causal::inline base::command {

using Words = std::initializer_list<std::string_view>;

constexpr bool is_one_of(std::string_view word, Words words) { return std::ranges::find(words, word) != words.end(); }
constexpr bool has(std::string_view text, char letter) { return std::ranges::find(text, letter) != text.end(); }

constexpr std::string_view before_first(std::string_view text, char mark) {
  return {text.begin(), std::ranges::find(text, mark)};
}

/// All of `text` if the mark is not in it.
constexpr std::string_view after_last(std::string_view text, char mark) {
  return {std::find(text.rbegin(), text.rend(), mark).base(), text.end()};
}

constexpr std::string_view file_name(std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  return after_last(path, '/');
}

constexpr std::string_view extension(std::string_view path) {
  const std::string_view name = file_name(path);
  return has(name, '.') && !name.starts_with('.') ? after_last(name, '.') : std::string_view();
}

/// A process that sets a title fills the rest of the room with NULs or spaces.
constexpr std::string_view without_padding(std::string_view line) {
  while (line.ends_with('\0') || line.ends_with(' ')) line.remove_suffix(1);
  return line;
}

/// Such as `postgres: walwriter`.
constexpr bool is_title(std::string_view first_word) {
  return has(first_word, ' ') && !has(before_first(first_word, ' '), '/');
}

/// A file that gcc, clang, rustc, mktemp or Python has named at random, and so says nothing of a step.
constexpr bool is_temporary(std::string_view path) {
  const std::string_view name = file_name(path);
  const std::string_view stem = before_first(name, '.');
  const std::string_view suffix = after_last(stem, '-');
  const auto is_hex = [](char letter) { return has("0123456789abcdef", letter); };
  if (!has(path, '/')) return false;
  return (name.starts_with("cc") && stem.size() == 8 && stem != name) ||
         (name.starts_with("rustc") && name.size() == 11) || (name.starts_with("tmp") && name.size() >= 11) ||
         (suffix != stem && suffix.size() == 6 && std::ranges::all_of(suffix, is_hex));
}

constexpr bool is_shell(std::string_view program) {
  return is_one_of(program, {"sh", "bash", "dash", "zsh", "ksh", "ash", "fish"});
}

/// `-c`, or a cluster such as `-ec`.
constexpr bool precedes_script(std::string_view option) {
  return option.size() <= 5 && option.starts_with('-') && !option.starts_with("--") && option.ends_with('c');
}

/// `cc1 parser.c`, `ld app`, `python3 make_tables.py`, `sh -c gcc parser.c`, or a title.
class ShortName {
 public:
  constexpr explicit ShortName(std::string_view line) : rest_(without_padding(line)) {
    if (is_title(before_first(rest_, '\0'))) {
      append(before_first(rest_, '\0'));
      return;
    }
    // Chrome and others write their arguments back with spaces between them.
    blanks_separate_ = !has(rest_, '\0') && after_last(rest_, ' ').starts_with('-');
    const std::string_view program = file_name(next());
    append(program);
    if (is_shell(program) && precedes_script(peek())) enter_script();
    name_subject();
  }

  [[nodiscard]] constexpr std::string_view text() const { return {text_, size_}; }
  /// The whole path of the file that it names; empty if there is none.
  [[nodiscard]] constexpr std::string_view subject() const { return subject_; }

  /// Whether a word is short and plain enough to be part of a name.
  static constexpr bool is_telling(std::string_view word) {
    constexpr std::size_t kLongestWord = 48;
    const std::string_view name = file_name(word);
    return !name.empty() && name.size() <= kLongestWord && !is_temporary(word) && name != "." && name != ".." &&
           std::ranges::none_of(name, [](char letter) { return has(" \t\n*&|;<>$'\"=", letter); });
  }

 private:
  static constexpr bool is_source(std::string_view word) {
    return is_one_of(extension(word), {"c",  "cc", "cpp", "cxx", "c++", "C", "cppm", "m",     "mm", "cu",   "S",
                                       "rs", "go", "f",   "f90", "F90", "d", "zig",  "swift", "hs", "java", "proto"}) &&
           !word.ends_with(".o.d");
  }

  constexpr std::string_view next() {
    const auto ends_word = [&](char letter) { return letter == '\0' || (blanks_separate_ && has(" \t\n", letter)); };
    const char* const begin = std::ranges::find_if_not(rest_, ends_word);
    const char* const end = std::find_if(begin, rest_.end(), ends_word);
    rest_ = {end, rest_.end()};
    return {begin, end};
  }

  constexpr std::string_view peek() {
    const std::string_view saved = rest_;
    const std::string_view word = next();
    rest_ = saved;
    return word;
  }

  /// Build tools begin a script with `cd FOLDER &&` or `: &&`.
  constexpr void enter_script() {
    next();
    append("-c");
    blanks_separate_ = true;
    std::string_view word = next();
    while (is_one_of(word, {"cd", ":", "&&", "exec", "set"}) || has(word, '=')) {
      if (word == "cd" || word == "set") next();
      word = next();
    }
    if (is_telling(word)) append(file_name(word));
  }

  /// What it compiles, or else what it writes, or else its first two operands.
  constexpr void name_subject() {
    const std::string_view first = peek();
    std::string_view output;
    std::string_view operands[2];
    std::size_t count = 0;
    bool is_first_command = true;
    const auto is_operator = [](char letter) { return has(";&|[", letter); };
    for (std::string_view last, word = next(); !word.empty() && subject_.empty(); last = word, word = next()) {
      // A script's later commands have other operands.
      is_first_command = is_first_command && !(blanks_separate_ && std::ranges::any_of(word, is_operator));
      if (word.starts_with('-') || !is_telling(word) || is_one_of(last, {"-MF", "-MD", "-MMD", "-MT", "-MQ"})) continue;
      // Which options take a value is not known, but a value is seldom a file's name.
      const bool may_be_value = last.starts_with('-') && !has(last, '=') && last != "--" && last != "-m";
      if (last == "-o") {
        output = word;
      } else if (is_source(word)) {
        subject_ = word;
      } else if (is_first_command && count < std::size(operands) && (!may_be_value || is_named_file(word))) {
        operands[count++] = word;
      }
    }
    if (subject_.empty()) subject_ = output;
    if (subject_.empty()) {
      for (const std::string_view operand : operands) append(file_name(operand));
      return;
    }
    // A script, a subcommand, or the compiler behind ccache.
    if (operands[0] == first && !is_one_of(extension(first), {"o", "a", "so"})) append(file_name(first));
    append(file_name(subject_));
  }

  static constexpr bool is_named_file(std::string_view word) {
    return !extension(word).empty() && !has("0123456789", extension(word).front());
  }

  constexpr void append(std::string_view word) {
    if (size_ > 0 && size_ < sizeof text_ && !word.empty()) text_[size_++] = ' ';
    for (const char letter : word) {
      if (size_ < sizeof text_) text_[size_++] = letter;
    }
  }

  std::string_view rest_;
  std::string_view subject_;
  bool blanks_separate_ = false;
  char text_[128] = {};
  std::size_t size_ = 0;
};

}  // namespace causal::base::command
