// The kinds of line that `perf script` prints. Which fields they have depends on its version and its options.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace causal::formats {

/// `COMM [[PID/]TID] [[CPU]] [MISC] [DATE] [TIME:] [PERIOD] [EVENT:] [REST]`, where COMM may hold anything.
struct PerfHeader {
  std::string_view comm;
  int pid = 0;
  int tid = 0;
  std::optional<double> seconds;
  std::optional<std::uint64_t> period;
  std::string_view event;
  std::string_view rest;          ///< Other fields, among them the only frame of a sample with no call graph.
  std::string_view comm_and_ids;  ///< The name, if the file has no ids.
  bool has_ids = false;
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
/// A header with an event and no time, and with an id or a period.
std::optional<PerfHeader> parse_untimed_header(std::string_view line);
/// A header with even less, which any line could be.
PerfHeader parse_bare_header(std::string_view line);

/// Where the sampled address stands in a header, padded as perf does, with a name after it.
std::optional<std::size_t> find_address_column(std::string_view text);
/// The frame of a sample with no call graph.
std::optional<PerfFrame> parse_header_frame(const PerfHeader& header);
/// A line of source code, of disassembly or of a metric, which perf prints between samples on request.
bool is_perf_annotation(std::string_view line);

std::optional<PerfFrame> parse_perf_frame(std::string_view line);
std::optional<PerfSource> parse_perf_source(std::string_view line);

/// The same for one event on every kind of core: `cpu_atom/cycles/u` gives `cycles:u`.
std::string perf_event_name(std::string_view event);

}  // namespace causal::formats
