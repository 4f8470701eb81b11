#pragma once

#include <cstddef>
#include <string_view>

namespace causal::runtime {

/// A shell command that preloads the runtime, and then has a second shell take its place and run the program's command.
/// Changing the environment instead would be seen by the program's other threads. Allocates nothing.
class ShellCommand {
 public:
  ShellCommand(std::string_view command, std::string_view preload_list) : command_(command), list_(preload_list) {}

  /// The bytes that `build` needs.
  [[nodiscard]] std::size_t size() const {
    std::size_t size = 1;
    spell([&](std::string_view part) { size += part.size(); });
    return size;
  }

  const char* build(void* memory) const {
    char* end = static_cast<char*>(memory);
    spell([&](std::string_view part) {
      for (const char letter : part) *end++ = letter;
    });
    *end = '\0';
    return static_cast<char*>(memory);
  }

 private:
  template <class Put>
  void spell(Put put) const {
    const auto put_in_quotes = [&](std::string_view text) {
      for (const char& letter : text) put(letter == '\'' ? "'\\''" : std::string_view(&letter, 1));
    };
    put("export LD_PRELOAD='");
    put_in_quotes(list_);
    put("'\"${LD_PRELOAD:+:$LD_PRELOAD}\"; exec /bin/sh -c -- '");
    put_in_quotes(command_);
    put("' sh");
  }

  std::string_view command_;
  std::string_view list_;
};

}  // namespace causal::runtime
