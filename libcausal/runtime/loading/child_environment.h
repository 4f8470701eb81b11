#pragma once

#include <cstddef>
#include <string_view>

namespace causal::runtime {

/// A new program's environment, with the runtime put into LD_PRELOAD or taken out of it. Allocates nothing.
class ChildEnvironment {
 public:
  /// `variables` may be null. `library` is a path; all of our libraries lie in its folder. `wanted` lists those to
  /// preload.
  ChildEnvironment(char* const* variables, std::string_view library, std::string_view wanted)
      : variables_(variables), library_(library), wanted_(wanted) {
    for (; variables != nullptr && variables[count_] != nullptr; ++count_) {
      // The loader goes by the last one.
      if (is_preload(variables[count_])) preload_ = variables[count_] + kName.size();
    }
  }

  [[nodiscard]] bool is_right_already() const {
    bool present = false;
    for_each_library([&](std::string_view path) { present = present || is_ours(path); });
    return present != wanted_.empty();
  }

  /// The bytes that `build` needs.
  [[nodiscard]] std::size_t size() const {
    return pointers_size() + kName.size() + wanted_.size() + preload_.size() + 2;
  }

  char* const* build(void* memory) const {
    char** next = static_cast<char**>(memory);
    for (std::size_t i = 0; i < count_; ++i) {
      if (!is_preload(variables_[i])) *next++ = variables_[i];
    }
    char* const variable = static_cast<char*>(memory) + pointers_size();
    char* const value = append(variable, kName);
    char* end = append(value, wanted_);
    for_each_library([&](std::string_view path) {
      if (!is_ours(path)) end = append(end == value ? end : append(end, ":"), path);
    });
    *end = '\0';
    if (end != value) *next++ = variable;
    *next = nullptr;
    return static_cast<char**>(memory);
  }

  /// Writes separators over our libraries in the variable itself, which leaves it where other threads may be reading
  /// it.
  void blank_ours() const {
    for_each_library([&](std::string_view path) {
      if (is_ours(path)) __builtin_memset(const_cast<char*>(path.data()), ':', path.size());
    });
  }

  /// The same, with another path of the same length.
  void overwrite_ours(std::string_view library) const {
    for_each_library([&](std::string_view path) {
      if (path == library_) append(const_cast<char*>(path.data()), library);
    });
  }

 private:
  static constexpr std::string_view kName = "LD_PRELOAD=";

  static bool is_preload(std::string_view variable) { return starts_with(variable, kName); }

  static bool starts_with(std::string_view text, std::string_view start) {
    return text.size() >= start.size() && std::string_view(text.data(), start.size()) == start;
  }

  static char* append(char* to, std::string_view text) {
    for (const char letter : text) *to++ = letter;
    return to;
  }

  [[nodiscard]] std::size_t pointers_size() const { return (count_ + 2) * sizeof(char*); }
  [[nodiscard]] bool is_ours(std::string_view path) const {
    return starts_with(path, {library_.data(), library_.rfind('/') + 1});
  }

  template <class Visit>
  void for_each_library(Visit visit) const {
    std::size_t begin = 0;
    for (std::size_t end = 0; end <= preload_.size(); ++end) {
      if (end < preload_.size() && preload_[end] != ':' && preload_[end] != ' ') continue;
      if (end > begin) visit(std::string_view(preload_.data() + begin, end - begin));
      begin = end + 1;
    }
  }

  char* const* variables_;
  std::string_view library_;
  std::string_view wanted_;
  std::size_t count_ = 0;
  std::string_view preload_;
};

}  // namespace causal::runtime
