#pragma once

#include <ostream>
#include <vector>

#include "report/findings/gains.h"
#include "report/text/text_layout.h"

namespace causal::report {

struct RankingDetail {
  std::size_t rows = 0;    ///< Of each kind of target. Contention is shown however low it ranks.
  std::size_t plots = 0;   ///< Curves drawn in full.
  std::size_t tables = 3;  ///< Of lines, functions and classes, the first that have any rows.
};

/// Writes one point's advice and tables. The warnings that it shows beside their figures leave `warnings`.
void write_ranking(std::ostream& out, const TextStyle& style, const PointResult& point, const RankingDetail& detail,
                   std::vector<Warning>& warnings);

}  // namespace causal::report
