#pragma once

#include <charconv>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "libcausal/base/descriptor.h"
#include "libcausal/base/text.h"

namespace causal::process {

/// A small file of /proc that is read again and again. It stays open while descriptors are plentiful, which makes a
/// read three times cheaper and ties it to one thread even if the id is used again.
class ProcFile {
 public:
  explicit ProcFile(std::string path) : path_(std::move(path)) {}

  /// The text, which lives in `buffer`. Empty on failure.
  std::string_view read(std::span<char> buffer);

 private:
  std::string path_;
  Descriptor file_;
};

/// Empty on failure.
std::string read_whole(const std::string& path);

std::string process_folder(int pid);
std::string task_folder(int pid, int tid);

/// Removes the first word from `text`. A line's end ends a word too.
std::string_view take_token(std::string_view& text);

/// The number at the start of `word`, or 0.
template <class Number = std::uint64_t>
Number leading_number(std::string_view word, int base = 10) {
  Number value = 0;
  std::from_chars(word.data(), word.data() + word.size(), value, base);
  return value;
}

/// The number on the line that starts with the word `key`, or 0.
std::uint64_t keyed_number(std::string_view text, std::string_view key, int base = 10);

/// How many cores the process may run on.
int allowed_cores(int pid);

}  // namespace causal::process
