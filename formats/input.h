// A file's bytes or lines, streamed, with gzip undone.
#pragma once

#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/profile.h"

namespace causal::formats {

/// Fills some of a buffer and returns how much; zero at the end.
using ByteSource = std::function<std::size_t(std::span<char>)>;

/// `-` is standard input.
ByteSource file_source(const std::string& path);
/// The bytes must outlive the source.
ByteSource memory_source(std::string_view bytes);

/// Its errors do not name the file, which is left to whoever catches them.
class Input {
 public:
  Input(std::string name, ByteSource source);
  Input(const Input&) = delete;
  Input& operator=(const Input&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

  /// The first few hundred kilobytes, before anything is read.
  std::string_view head();
  std::string read_all();

  /// Call before reading lines. Deals with a byte order mark, and finds out how lines end.
  void begin_text();
  /// Without its line end. It is valid until the next call.
  std::optional<std::string_view> next_line();
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }

  /// Counts the last line as unreadable.
  void skip_line(std::string_view cause);
  [[nodiscard]] std::uint64_t skipped_lines() const { return skipped_lines_; }
  /// Such as `line 3: there is no count`.
  [[nodiscard]] const std::string& first_skip() const { return first_skip_; }

  void note_cut_off() { cut_off_ = true; }
  [[nodiscard]] bool last_line_is_open() const { return last_line_open_; }
  /// What was skipped or is missing.
  [[nodiscard]] std::vector<Warning> warnings() const;

 private:
  [[nodiscard]] std::string_view unread() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }
  bool fill();
  void undo_gzip();
  void replace_contents(std::string contents);

  std::string name_;
  ByteSource source_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
  char line_end_ = '\n';
  std::uint64_t line_number_ = 0;
  std::uint64_t skipped_lines_ = 0;
  std::string first_skip_;
  bool cut_off_ = false;
  bool last_line_open_ = false;
};

}  // namespace causal::formats
