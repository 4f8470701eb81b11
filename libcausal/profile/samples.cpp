#include "libcausal/profile/samples.h"

#include <algorithm>
#include <limits>

namespace causal::inline profile {

Doubt doubt_of(const Sample& sample) {
  constexpr double kLongestGlimpseGap = 50e6;
  if (sample.summed_doubt.of_weight > 0) return sample.summed_doubt;
  const double each = sample.weight / std::max(sample.count, 1U);
  const double gap = std::min(each, kLongestGlimpseGap);
  return {sample.weight * each, gap * gap};
}

void add_to(Sample& sum, const Sample& more) {
  const Doubt earlier = doubt_of(sum);
  const Doubt added = doubt_of(more);
  sum.summed_doubt = {earlier.of_weight + added.of_weight, earlier.of_ends + added.of_ends};
  sum.weight += more.weight;
  sum.count += std::min(more.count, std::numeric_limits<std::uint32_t>::max() - sum.count);
}

}  // namespace causal::profile
