#pragma once

#include <string>
#include <string_view>

namespace causal::languages::go {

/// Tells the user's own sources from the standard library, the module cache, vendored packages and generated code.
class Dependencies {
 public:
  /// The paths of the runtime's `proc.go` and of the source of `main.main`, as the program has them.
  Dependencies(std::string_view runtime_source, std::string_view main_source);

  [[nodiscard]] bool contain(std::string_view source) const;

 private:
  std::string standard_root_;  ///< Empty after -trimpath.
  std::string own_root_;
};

}  // namespace causal::languages::go
