// One frame of `causal top`.
#pragma once

#include <string>

#include "report/findings/time_summary.h"
#include "report/text/text_layout.h"

namespace causal::report {

enum class TopView : std::uint8_t { kBoth, kCpu, kWaits, kThreads };

struct TopFrame {
  std::string title;
  std::string thread;  ///< The one that is shown; empty for all.
  TopView view = TopView::kBoth;
  std::size_t height = 24;
  bool with_keys = false;
};

/// At most `frame.height` lines, none wider than `style.width`.
std::string draw_top(const TimeSummary& summary, const TopFrame& frame, const TextStyle& style);

}  // namespace causal::report
