// Whether a process is one that `--process` means. The runtime decides so in a signal handler, where `fnmatch` cannot.
#pragma once

#include "libcausal/base/short_name.h"

namespace causal::inline base::command {

/// Removes from `glob` what stands for one letter, and says whether `letter` fits it.
constexpr bool take_letter(std::string_view& glob, unsigned char letter) {
  const auto take = [&]() -> unsigned char {
    const char first = glob.front();
    glob.remove_prefix(1);
    return first;
  };
  const unsigned char first = take();
  if (first == '?') return true;
  if (first == '\\' && !glob.empty()) return take() == letter;
  if (first != '[' || glob.size() < 2 || !has({glob.begin() + 1, glob.end()}, ']')) return first == letter;
  const bool is_negated = glob.starts_with('!') || glob.starts_with('^');
  if (is_negated) take();
  bool fits = false;
  do {
    const unsigned char low = take();
    const bool is_range = glob.size() > 2 && glob[0] == '-' && glob[1] != ']';
    if (is_range) take();
    const unsigned char high = is_range ? take() : low;
    fits = fits || (low <= letter && letter <= high);
  } while (!glob.empty() && !glob.starts_with(']'));
  if (!glob.empty()) take();
  return fits != is_negated;
}

/// `*` crosses words and folders, and a space stands for the end of a word.
constexpr bool fits_glob(std::string_view glob, std::string_view line) {
  std::string_view after_star;
  const char* star_ends_at = nullptr;
  for (const char* at = line.begin(); at != line.end();) {
    if (glob.starts_with('*')) {
      glob.remove_prefix(1);
      after_star = glob;
      star_ends_at = at;
    } else if (!glob.empty() && take_letter(glob, *at == '\0' ? ' ' : *at)) {
      ++at;
    } else if (star_ends_at != nullptr) {
      glob = after_star;
      at = ++star_ends_at;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(glob, [](char letter) { return letter == '*'; });
}

/// Whether `piece` is a word of the line, or a folder or value within one.
constexpr bool has_piece(std::string_view line, std::string_view piece) {
  const auto is_mark = [](char letter) { return letter == '\0' || has(" /=", letter); };
  for (const char* at = line.begin(); at != line.end();) {
    const char* const begin = std::find_if_not(at, line.end(), is_mark);
    at = std::find_if(begin, line.end(), is_mark);
    if (!piece.empty() && std::string_view(begin, at) == piece) return true;
  }
  return false;
}

/// Reports drop a status from the end of a short name, or add a piece of the line that tells namesakes apart.
constexpr bool is_called(std::string_view wanted, std::string_view name, std::string_view line) {
  if (name.starts_with(wanted)) return name.size() == wanted.size() || name[wanted.size()] == ' ';
  if (!wanted.starts_with(name) || wanted[name.size()] != ' ') return false;
  wanted.remove_prefix(name.size() + 1);
  const bool is_folder = wanted.starts_with('(') && wanted.ends_with(')');
  return has_piece(line, is_folder ? std::string_view(wanted.begin() + 1, wanted.end() - 1) : wanted);
}

/// The glob may fit the whole line, the line without the program's folder, or the short name. Any name that a report
/// gives the process will do too, or its first words.
constexpr bool matches_process(std::string_view glob, std::string_view line) {
  line = without_padding(line);
  const std::string_view program = before_first(line, '\0');
  const ShortName name(line);
  return fits_glob(glob, line) || is_called(glob, name.text(), line) || fits_glob(glob, name.text()) ||
         (!is_title(program) && fits_glob(glob, {after_last(program, '/').begin(), line.end()}));
}

}  // namespace causal::base::command
