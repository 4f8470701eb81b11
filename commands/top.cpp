#include "commands/top.h"

#include <algorithm>

#include "libcausal/profile/process_names.h"
#include "report/text/top_screen.h"
#include "wallclock/recording/attached_process.h"

namespace causal::commands {
namespace {

constexpr std::chrono::seconds kRefreshPeriod(1);
/// One second has too few samples to hold the rows still.
constexpr std::chrono::milliseconds kRecentPast(2500);

class LiveView {
 public:
  LiveView(Profile& profile, int pid) : profile_(profile), title_("process " + std::to_string(pid)) {
    for (const std::string& word : profile.command) title_ += " " + word;
  }

  void forget_before(Nanoseconds time) {
    std::erase_if(profile_.samples, [&](const Sample& sample) { return sample.time < time; });
    std::erase_if(profile_.usage, [&](const Usage& usage) { return usage.time < time; });
  }

  void press(char key) {
    constexpr std::string_view kViewKeys = "bcwl";  // In the order of `TopView`.
    if (const std::size_t view = kViewKeys.find(key); view != std::string_view::npos)
      view_ = static_cast<report::TopView>(view);
    if (key == '\t' || key == 'v')
      view_ = static_cast<report::TopView>((static_cast<std::size_t>(view_) + 1) % kViewKeys.size());
    if (key == 'a') thread_.reset();
    if (key == 't' || key == 'T') step_thread(key == 't');
  }

  std::string draw(const TopDisplay::Shape& shape) {
    report::TopFrame frame{title_, "", view_, shape.height, shape.has_keys};
    if (thread_)
      frame.thread = thread_labels(profile_)[*thread_] + " " + std::to_string(profile_.threads[*thread_].tid);
    return draw_top(summarize(shape.height), frame, shape.style);
  }

 private:
  /// Through all the threads, and then back to showing them together.
  void step_thread(bool forwards) {
    std::vector<std::optional<ThreadId>> choices{std::nullopt, thread_};
    for (const Usage& usage : profile_.usage) choices.emplace_back(usage.thread);
    std::ranges::sort(choices);
    choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
    const std::size_t current = std::ranges::find(choices, thread_) - choices.begin();
    thread_ = choices[(current + (forwards ? 1 : choices.size() - 1)) % choices.size()];
  }

  report::TimeSummary summarize(std::size_t rows) {
    const std::vector<Sample> samples = profile_.samples;
    const std::vector<Usage> usage = profile_.usage;
    const auto is_hidden = [&](const auto& event) { return thread_ && event.thread != *thread_; };
    std::erase_if(profile_.samples, is_hidden);
    std::erase_if(profile_.usage, is_hidden);
    report::TimeSummary summary = report::summarize_time(profile_, rows);
    profile_.samples = samples;
    profile_.usage = usage;
    // Threads are accounted for in intervals, which do not end where the frame does.
    if (!summary.threads.empty()) summary.elapsed = wall_time(summary.threads.front().usage);
    for (const report::ThreadTime& one : summary.threads) {
      if (wall_time(one.usage) <= kRecentPast + kRefreshPeriod / 2) {
        summary.elapsed = std::max(summary.elapsed, wall_time(one.usage));
      }
    }
    return summary;
  }

  Profile& profile_;
  std::string title_;
  report::TopView view_ = report::TopView::kBoth;
  std::optional<ThreadId> thread_;
};

}  // namespace

Syntax syntax_of(TopOptions& options) {
  const Options own{
      {"pid,p", kPid, options.pid, "the process to watch"},
      {"duration", kDuration, options.duration, "stop after this long, such as 10s"},
      no_perf_option(options.no_perf),
  };
  return {
      "causal top --pid PID [options]\n\nShows the functions that take CPU time, and the waits, each second. Prints "
      "plain text\nwhen its output is not a terminal.",
      own};
}

void top(const TopOptions& options, TopDisplay& display, const RunControl& control) {
  constexpr Nanoseconds kLongestWait = std::chrono::milliseconds(100);
  Profile profile;
  wallclock::AttachedProcess process({.pid = options.pid.value_or(0), .no_perf = options.no_perf}, profile);
  LiveView view(profile, process.pid());
  const auto redraw = [&] { return display.show(view.draw(display.shape())); };
  if (display.shape().has_keys && !redraw()) return;

  const Nanoseconds end = options.duration.value_or(Nanoseconds::max());
  Nanoseconds next_frame = std::min<Nanoseconds>(kRefreshPeriod, end);
  while (!control.interrupted()) {
    const std::optional<char> key = display.read_key(std::min(process.sample(), kLongestWait));
    if (key == 'q') return;
    if (key) view.press(*key);
    const bool is_last = !process.is_alive() || process.now() >= end;
    const bool is_due = is_last || process.now() >= next_frame;
    if (is_due) {
      is_last ? process.finish() : static_cast<void>(process.publish());
      view.forget_before(process.now() - kRecentPast);
      next_frame = (process.now() / kRefreshPeriod + 1) * kRefreshPeriod;
    }
    if (((is_due || key) && !redraw()) || is_last) return;
  }
}

}  // namespace causal::commands
