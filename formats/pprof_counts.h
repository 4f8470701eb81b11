// How many samples a pprof record stands for, which decides the width of every interval. Its values are mostly scaled
// up from the samples, and many writers give no count, or a false period.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "formats/period_guess.h"

namespace causal::formats::pprof {

struct ValueType {
  std::string type;
  std::string unit;
};

/// One value of every record.
struct Column : ValueType {
  double least = std::numeric_limits<double>::infinity();  ///< Above zero.
  PeriodGuess guess;

  void add(std::int64_t value);
  [[nodiscard]] bool counts_samples() const;
};

class SampleCounter {
 public:
  /// Knows no counts.
  SampleCounter() = default;
  /// For the weights in the column `shown`. The columns have been given all values.
  SampleCounter(const std::vector<Column>& columns, std::size_t shown, const ValueType& period_type, double period);

  [[nodiscard]] bool knows_counts() const { return !bounds_.empty(); }
  /// 0 if it is not known.
  [[nodiscard]] std::uint32_t count(std::span<const std::int64_t> values) const;

 private:
  /// A record has no more samples than `step` goes into its value in `column`.
  struct Bound {
    std::size_t column;
    double step;
  };

  std::vector<Bound> bounds_;
};

}  // namespace causal::formats::pprof
