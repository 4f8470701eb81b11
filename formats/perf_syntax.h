// The kinds of line that `perf script` prints. Which fields they have depends on its version and its options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace causal::formats {

/// `COMM [[PID/]TID] [[CPU]] [TIME:] [PERIOD] [EVENT:] [REST]`, where COMM may hold anything.
struct PerfHeader {
  std::string_view comm;
  int pid = 0;
  int tid = 0;
  std::optional<double> seconds;
  std::optional<std::uint64_t> period;
  std::string_view event;
  std::string_view rest;  ///< A tracepoint's fields, or the only frame of a sample with no call graph.
};

/// `ADDRESS [SYMBOL[+OFFSET]] [(MODULE)]`
struct PerfFrame {
  std::string_view symbol;
  std::string_view module;
  bool inlined = false;
};

/// `FILE:LINE` or `MODULE[ADDRESS]`, below its frame.
struct PerfSource {
  std::string_view file;
  int line = 0;
  bool inlined = false;
};

/// A header with a time, which nothing else looks like.
std::optional<PerfHeader> parse_timed_header(std::string_view line);
/// A header with an event and no time.
std::optional<PerfHeader> parse_untimed_header(std::string_view line);
/// A header with neither, which any line could be.
PerfHeader parse_bare_header(std::string_view line);

std::optional<PerfFrame> parse_perf_frame(std::string_view line);
std::optional<PerfSource> parse_perf_source(std::string_view line);

/// The same for one event on every kind of core: `cpu_atom/cycles/u` gives `cycles:u`.
std::string perf_event_name(std::string_view event);

}  // namespace causal::formats
