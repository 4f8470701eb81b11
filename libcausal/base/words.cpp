#include "libcausal/base/words.h"

#include <array>
#include <cmath>

namespace causal::inline base {

std::string plain_number(double value) {
  constexpr int kExactDigits = 15;
  std::array<char, 400> text{};  // The least double has 324 decimals.
  if (value != std::floor(value)) {
    const char* const end =
        std::to_chars(text.begin(), text.end(), value, std::chars_format::general, kExactDigits).ptr;
    std::from_chars(text.begin(), end, value);
  }
  return {text.begin(), std::to_chars(text.begin(), text.end(), value, std::chars_format::fixed).ptr};
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  return "'" + std::string(text.substr(0, kLongest)) + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace causal::base
