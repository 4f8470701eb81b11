// A difference for people. Percentages are of the later total.
#pragma once

#include <ostream>

#include "report/difference.h"
#include "report/flame_graph.h"
#include "report/text_layout.h"

namespace causal {

/// Without `all`, only the largest of the changes that are beyond noise.
void write_difference_table(std::ostream& out, const Difference& difference, const Basis& basis, const TextStyle& style,
                            bool all);

/// A standalone SVG. A stack is as wide as the larger of its two weights, so those that vanished are there too.
std::string difference_flame_document(const Difference& difference, const Basis& basis, const FlameOptions& options);

}  // namespace causal
