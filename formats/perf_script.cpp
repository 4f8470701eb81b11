#include "formats/perf_script.h"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/event_choice.h"
#include "formats/line_cache.h"
#include "formats/perf_layout.h"
#include "formats/perf_syntax.h"
#include "formats/sample_collector.h"
#include "libcausal/base/error.h"
#include "libcausal/base/words.h"
#include "libcausal/profile/limits.h"

namespace causal::formats {
namespace {

struct PerfEvent {
  std::string name;
  SampleCollector samples;
  std::uint64_t count = 0;
  bool has_periods = false;
};

class PerfScriptReader {
 public:
  PerfScriptReader(Input& input, const LoadOptions& options)
      : input_(input), options_(options), layout_(find_perf_layout(input.head())) {}

  Profile read() {
    while (const auto line = input_.next_line()) read_line(*line);
    if (!after_blank_ && !stack_.empty() && !frame_is_from_header_ && !input_.last_line_is_open()) {
      profile_.warnings.push_back({input_.name() + " may be cut off: no blank line ends its last stack."});
    }
    end_sample();
    if (!events_.empty()) take_event();
    return std::move(profile_);
  }

 private:
  void read_line(std::string_view line) {
    const bool after_frame = std::exchange(after_frame_, false);
    if (line.starts_with('\t') && after_blank_) begin_unannounced_sample(line);
    comment_.clear();
    if (line.starts_with('\t') && sample_) {
      if (const auto known = frame_lines_.find(line)) return add_frame(*known);
    }
    if (trim(line).empty()) {
      // Blank lines may have been put between all lines, so only a header or the end of the input ends a sample.
      after_frame_ = after_frame;
      after_blank_ = true;
    } else if (is_perf_annotation(line) || (in_record_ && line.starts_with('\t'))) {
      after_blank_ = true;
    } else {
      read_content(line, after_frame, std::exchange(after_blank_, false));
    }
  }

  void read_content(std::string_view line, bool after_frame, bool after_blank) {
    const bool indented = is_blank(line.front());
    if (after_frame && indented && read_source(line)) return;
    if (line.starts_with('\t') && read_frame(line)) return;
    if (const auto header = parse_timed_header(line); header && !line.starts_with("# ")) return begin_sample(*header);
    if (line.starts_with('#') || line.find("PERF_RECORD_") != std::string_view::npos) {
      if (line.starts_with('#')) comment_ = line;
      in_record_ = !line.starts_with('#');
      after_blank_ = after_blank || in_record_;
      return;
    }
    // Registers and the like follow the call graph, in place of the blank line.
    const bool is_spaced = line.starts_with(' ') && layout_.has_tabs;
    if (is_spaced && after_frame && !after_blank && !frame_is_from_header_ && !line.ends_with(')')) {
      after_blank_ = true;
      return;
    }
    if (const auto header = timed_ ? std::nullopt : parse_untimed_header(line)) return begin_sample(*header);
    const bool starts_stack =
        after_blank && !timed_ && !(has_sure_headers_ && layout_.has_ids) && (!indented || is_spaced);
    if (layout_.has_only_headers && find_address_column(line)) return begin_bare_sample(line);
    if (!(is_spaced && starts_stack) && (indented || line.ends_with(')')) && read_frame(line)) return;
    if (starts_stack) return begin_bare_sample(line);

    // What follows a header that cannot be read must not be added to the sample before it.
    if (after_blank) end_sample();
    input_.skip_line(excerpt(trim(line)) + (sample_ || !parse_perf_frame(line)
                                                ? " is neither a sample's first line nor a frame"
                                                : " is a frame outside any sample"));
  }

  /// `-F ip,sym` prints no headers, and the header of a thread whose name starts with `#` looks like a comment.
  void begin_unannounced_sample(std::string_view line) {
    if ((comment_.empty() && !layout_.has_only_frames) || !parse_perf_frame(line)) return;
    if (layout_.has_only_frames) return begin_bare_sample({});
    auto header = parse_timed_header(comment_);
    if (!header) header = parse_untimed_header(comment_);
    header ? begin_sample(*header) : begin_bare_sample(comment_);
  }

  void begin_bare_sample(std::string_view line) {
    const bool had_sure_headers = has_sure_headers_;
    begin_sample(parse_bare_header(line));
    has_sure_headers_ = had_sure_headers;
    is_bare_ = true;
  }

  void begin_sample(const PerfHeader& header) {
    end_sample();
    in_record_ = header.event.starts_with("PERF_RECORD_");
    after_blank_ = in_record_;
    if (in_record_) return;
    timed_ |= header.seconds.has_value();
    has_sure_headers_ = true;
    is_bare_ = false;
    event_ = find_event(header.event);
    events_[event_].has_periods |= header.period.has_value();
    sample_ = Sample{.thread = find_thread(header), .weight = static_cast<double>(header.period.value_or(1))};
    if (header.seconds) sample_->time = advance_to(*header.seconds);
    if (const auto frame = parse_header_frame(header)) {
      add_frame(intern(*frame));
      frame_is_from_header_ = true;
    }
  }

  /// Returns the time since the first sample.
  Nanoseconds advance_to(double seconds) {
    if (!first_seconds_) first_seconds_ = seconds;
    seconds += layout_.has_time_steps ? to_seconds(profile_.elapsed) : -*first_seconds_;
    const Nanoseconds time = from_seconds(std::clamp(seconds, 0.0, to_seconds(kMaxDuration) / 2));
    profile_.elapsed = std::max(profile_.elapsed, time);
    return time;
  }

  void end_sample() {
    if (sample_ && is_bare_ && stack_.empty()) {
      input_.skip_line("the line before it has no time and no frames");
    } else if (sample_) {
      std::ranges::reverse(stack_);
      sample_->stack = profile_.stacks.intern(stack_);
      events_[event_].samples.add(*sample_);
      ++events_[event_].count;
    }
    sample_.reset();
    stack_.clear();
    frame_is_from_header_ = false;
  }

  bool read_frame(std::string_view line) {
    const auto frame = sample_ ? parse_perf_frame(line) : std::nullopt;
    if (!frame) return false;
    const FrameId id = intern(*frame);
    if (line.starts_with('\t')) frame_lines_.add(line, id);
    add_frame(id);
    return true;
  }

  bool read_source(std::string_view line) {
    // A JavaScript function's name also ends in a line number, but its address stands further in.
    const auto source = line.starts_with('\t') || line.starts_with("    ") ? std::nullopt : parse_perf_source(line);
    if (!source || parse_timed_header(line)) return false;
    Frame frame = profile_.stacks.frame(stack_.back());
    frame.file = source->file;
    frame.line = source->line;
    frame.inlined |= source->inlined;
    stack_.back() = profile_.stacks.intern(frame);
    return true;
  }

  void add_frame(FrameId frame) {
    // With a call graph, what ended the header was the data address or a tracepoint's fields.
    if (std::exchange(frame_is_from_header_, false)) stack_.clear();
    if (stack_.size() == kMaxStackDepth) {
      throw Error("the stack at line " + std::to_string(input_.line_number()) +
                  " is deeper than the limit of 100,000 frames.");
    }
    stack_.push_back(frame);
    after_frame_ = true;
    after_blank_ = false;
  }

  FrameId intern(const PerfFrame& parsed) {
    scratch_.function = parsed.symbol;
    scratch_.module = parsed.module;
    scratch_.inlined = parsed.inlined;
    return profile_.stacks.intern(scratch_);
  }

  ThreadId find_thread(const PerfHeader& header) {
    const Thread thread = layout_.has_ids ? Thread{header.pid, header.tid, std::string(header.comm)}
                                          : Thread{.name = std::string(header.comm_and_ids)};
    const auto [entry, is_new] = threads_.try_emplace({thread.pid, thread.tid, thread.name}, profile_.threads.size());
    if (is_new) profile_.threads.push_back(thread);
    return entry->second;
  }

  std::size_t find_event(std::string_view spelling) {
    if (const auto known = event_ids_.find(spelling); known != event_ids_.end()) return known->second;
    const std::string name = perf_event_name(spelling);
    const auto [entry, is_new] = event_ids_.try_emplace(name, events_.size());
    const std::size_t id = entry->second;
    if (is_new) events_.push_back({name, SampleCollector(options_.keep_times)});
    event_ids_.emplace(spelling, id);
    return id;
  }

  void take_event() {
    std::vector<std::string> names;
    names.reserve(events_.size());
    for (const PerfEvent& event : events_) names.push_back(event.name);
    const std::size_t commonest = std::ranges::max_element(events_, {}, &PerfEvent::count) - events_.begin();
    PerfEvent& event =
        events_[choose_event(names, commonest, perf_event_name(options_.event), input_.name(), profile_.warnings)];
    profile_.samples = event.samples.take();
    const bool is_clock = event.name.starts_with("cpu-clock") || event.name.starts_with("task-clock");
    profile_.import_unit = !event.has_periods   ? "samples"
                           : is_clock           ? "nanoseconds"
                           : event.name.empty() ? "events"
                                                : event.name;
  }

  Input& input_;
  const LoadOptions& options_;
  PerfLayout layout_;
  Profile profile_;
  std::vector<PerfEvent> events_;
  TextMap<std::size_t> event_ids_;
  std::map<std::tuple<int, int, std::string>, ThreadId> threads_;
  LineCache frame_lines_;
  Frame scratch_;
  std::optional<double> first_seconds_;
  // What the headers so far had, which the others will have too.
  bool timed_ = false;
  bool has_sure_headers_ = false;

  // The sample that is being read.
  std::optional<Sample> sample_;
  std::size_t event_ = 0;
  Stack stack_;  ///< Innermost first.
  bool is_bare_ = false;
  bool frame_is_from_header_ = false;
  bool after_frame_ = false;
  bool after_blank_ = true;
  bool in_record_ = false;  ///< One that is no sample, such as PERF_RECORD_MMAP.
  std::string comment_;     ///< The last line, if it started with `#`.
};

}  // namespace

bool is_perf_script_line(std::string_view line) {
  if (is_blank(line.front()) && (line.front() == '\t' || line.ends_with(')')) && parse_perf_frame(line)) return true;
  if (line.find(';') != std::string_view::npos) return false;
  if (parse_timed_header(line) || find_address_column(line)) return true;
  const auto header = parse_untimed_header(line);
  return header && !parse_number<double>(header->rest);
}

Profile read_perf_script(Input& input, const LoadOptions& options) { return PerfScriptReader(input, options).read(); }

}  // namespace causal::formats
