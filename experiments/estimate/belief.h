// What to expect of a target, from its share of time and its pairs. It orders targets; it is never published as a gain.
#pragma once

namespace causal::experiments {

struct Belief {
  double mean = 0;
  double deviation = 0;
};

struct Evidence {
  double pairs = 0;
  double gain = 0;
  double variance = 0;  ///< Of one pair's gain; zero if unknown.
};

/// The gain that a target with this share of time would bring if all of it held up progress.
/// `in_flight` is the mean number of requests in flight at a latency point, and zero for throughput.
double gain_ceiling(double share, int speedup, double in_flight);

/// The standard error of the evidence. `noise`, the usual deviation of one pair, stands in while pairs are few.
double moderated_error(const Evidence& evidence, double noise);

Belief believe(double ceiling, const Evidence& evidence, double noise);

}  // namespace causal::experiments
