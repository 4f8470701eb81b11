#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "libcausal/profile/samples.h"

namespace causal::formats {

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

/// Can be searched without copying the key.
template <class Value>
using TextMap = boost::unordered_flat_map<std::string, Value, TextHash, std::equal_to<>>;

/// A `Sample::count` for any number of observations.
inline std::uint32_t clamped_count(double count) {
  return static_cast<std::uint32_t>(std::clamp<double>(count, 0, std::numeric_limits<std::uint32_t>::max()));
}

/// Adds up the samples of one thread and stack, unless their times are wanted.
class SampleCollector {
 public:
  explicit SampleCollector(bool keep_times = false) : keep_times_(keep_times) {}

  void add(const Sample& sample) {
    if (!keep_times_) {
      const auto [entry, is_new] =
          index_.try_emplace(std::uint64_t{sample.thread} << 32 | sample.stack, samples_.size());
      if (!is_new) return add_to(samples_[entry->second], sample);
    }
    samples_.push_back(sample);
  }

  std::vector<Sample> take() { return std::move(samples_); }

 private:
  bool keep_times_;
  boost::unordered_flat_map<std::uint64_t, std::size_t> index_;
  std::vector<Sample> samples_;
};

}  // namespace causal::formats
