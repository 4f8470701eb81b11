#pragma once

#include <cstdint>

namespace causal::runtime {

/// As `CAUSAL_PROGRESS` does, for the counter at an index of the `PointBoard`.
void visit_probe(std::uint32_t counter);

}  // namespace causal::runtime
