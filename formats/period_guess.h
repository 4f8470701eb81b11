#pragma once

#include <cmath>
#include <cstdint>
#include <numeric>
#include <optional>

namespace causal::formats {

/// Finds the sampling period in weights that come without one.
class PeriodGuess {
 public:
  void add(double weight) {
    constexpr double kExactIntegers = 0x1p53;
    const bool whole = weight == std::floor(weight) && weight < kExactIntegers;
    divisor_ = std::gcd(divisor_, whole ? static_cast<std::uint64_t>(weight) : 1);
    ++weights_;
  }

  /// What all weights are multiples of, if that can only be a period. One of them is `unit` events or nanoseconds.
  [[nodiscard]] std::optional<double> period(double unit = 1) const {
    constexpr double kLeastPeriod = 10'000;
    // The common divisor of a few round numbers says nothing.
    constexpr std::size_t kEnoughWeights = 8;
    const auto divisor = static_cast<double>(divisor_);
    return divisor * unit >= kLeastPeriod && weights_ >= kEnoughWeights ? std::optional(divisor) : std::nullopt;
  }

 private:
  std::uint64_t divisor_ = 0;
  std::size_t weights_ = 0;
};

}  // namespace causal::formats
