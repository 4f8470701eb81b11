// A difference for people. Percentages are of the later total.
#pragma once

#include <ostream>

#include "report/findings/difference.h"
#include "report/text/text_layout.h"

namespace causal::report {

/// Without `all`, only the largest of the changes that are beyond noise.
void write_difference_table(std::ostream& out, const Difference& difference, const Basis& basis, const TextStyle& style,
                            bool all);

}  // namespace causal::report
