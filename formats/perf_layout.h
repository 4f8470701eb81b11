// What single lines of `perf script` text leave open, and a look at many of them settles.
#pragma once

#include <string_view>

namespace causal::formats {

struct PerfLayout {
  bool has_tabs = false;          ///< Frames start with a tab, as perf prints them, so other lines are none.
  bool has_only_frames = false;   ///< There are no headers, only a blank line between samples.
  bool has_only_headers = false;  ///< Each line is a sample.
  bool has_ids = true;            ///< Otherwise a number at the end of a thread's name is a part of it.
  bool has_time_steps = false;    ///< Each time is since the sample before.
};

/// `head` is the start of the text.
PerfLayout find_perf_layout(std::string_view head);

}  // namespace causal::formats
