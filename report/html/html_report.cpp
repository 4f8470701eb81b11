#include "report/html/html_report.h"

#include <algorithm>

#include "libcausal/base/figures.h"
#include "report/findings/advice.h"
#include "report/html/explorer_data.h"
#include "report/html/flame_svg.h"
#include "report/html/markup.h"
#include "report/html/page_data.h"

namespace causal::report {
namespace {

constexpr std::string_view kPageHead =
#include "assets/page_head.html.inc"
    ;
constexpr std::string_view kPageStyle =
#include "assets/page.css.inc"
// After the page's, which it refines.
#include "assets/explorer.css.inc"
    ;
constexpr std::string_view kPageScript =
#include "assets/page_elements.js.inc"
// The others use those elements as they load.
#include "assets/explorer.js.inc"
#include "assets/explorer_call_tree.js.inc"
#include "assets/explorer_data.js.inc"
#include "assets/explorer_flame.js.inc"
#include "assets/explorer_function.js.inc"
#include "assets/explorer_functions.js.inc"
#include "assets/explorer_selection.js.inc"
#include "assets/explorer_source.js.inc"
#include "assets/explorer_threads.js.inc"
#include "assets/explorer_trees.js.inc"
#include "assets/explorer_waits.js.inc"
#include "assets/page_charts.js.inc"
#include "assets/page_ranking.js.inc"
#include "assets/page_state.js.inc"
#include "assets/timeline.js.inc"
#include "assets/timeline_coverage.js.inc"
#include "assets/timeline_input.js.inc"
#include "assets/timeline_moment.js.inc"
#include "assets/timeline_paint.js.inc"
#include "assets/timeline_tracks.js.inc"
// Last, since it runs what the others define.
#include "assets/page.js.inc"
    ;

constexpr std::size_t kPageRows = 15;

void write_element(std::ostream& out, std::string_view tag, std::string_view css_class, std::string_view text) {
  if (text.empty()) return;
  std::string one_line(text);
  std::ranges::replace(one_line, '\n', ' ');
  out << '<' << tag << " class=\"" << css_class << "\">" << escape_markup(one_line) << "</" << tag << ">\n";
}

void write_page_header(std::ostream& out, const Profile& profile) {
  std::string facts = describe_profile(profile);
  for (const auto& [key, value] : profile.labels)
    facts.append(facts.empty() ? "" : " · ").append(key + "=").append(value);
  out << "<header><span class=\"brand\">causal</span>";
  write_element(out, "h1", "command", profile_title(profile));
  write_element(out, "span", "facts", facts);
  out << "<button id=\"theme\" type=\"button\" hidden></button></header>\n";
}

std::string costliest_function(const TimeSummary& time) {
  if (time.cpu.by_self.empty()) return "";
  const FunctionCost& top = time.cpu.by_self.front();
  return "The costliest function is " + short_name({.kind = TargetKind::kFunction, .name = top.function}) + ", with " +
         figures::percent(top.self.percent, 0) + " of the " +
         (time.cpu.unit == "seconds" ? "CPU time" : time.cpu.unit) + " in its own code.";
}

/// Written here and not by the script, so that the answer can be read wherever the page can.
void write_answer(std::ostream& out, const Profile& profile, const Analysis& analysis, const TimeSummary& time) {
  std::vector<std::string> sentences;
  for (const PointResult& point : analysis.points) {
    for (std::string& sentence : advise(point)) sentences.push_back(std::move(sentence));
  }
  if (sentences.empty()) {
    sentences = {time.bottleneck, time.path.verdict, costliest_function(time)};
    const auto place = profile.origin == Origin::kRun ? sentences.begin() : sentences.end();
    sentences.insert(place, why_no_ranking(profile, analysis));
    std::erase(sentences, "");
  }
  out << "<section id=\"answer\" aria-label=\"The answer\">\n";
  for (const std::string& sentence : sentences) write_element(out, "p", "finding", sentence);
  for (const Warning& warning : analysis.warnings) write_element(out, "p", "warning", with_its_target(warning));
  if (!profile.samples.empty()) {
    for (const std::string& warning : time.warnings) write_element(out, "p", "warning", warning);
  }
  out << "<noscript><p>The charts need JavaScript.</p></noscript></section>\n";
}

}  // namespace

void write_html_report(std::ostream& out, const Profile& profile, const SourceReader& read) {
  const Analysis analysis = experiments::analyse(profile);
  const TimeSummary time = summarize_time(profile, kPageRows);
  PackedTables tables;
  tables.json() = page_data(profile, analysis, time, read);
  pack_explorer_data(profile, tables);
  out << kPageHead << "<title>" << escape_markup(profile_title(profile)) << " · causal</title>\n<style>" << kPageStyle
      << flame_shades() << "</style>\n</head>\n<body>\n";
  write_page_header(out, profile);
  out << "<main aria-busy=\"true\">\n";
  write_answer(out, profile, analysis, time);
  out << "</main>\n<script id=\"data\" type=\"text/plain\">" << tables.finish()
      << "</script>\n<script>(() => {\n'use strict';\n"
      << names_script() << kPageScript << "})();</script>\n</body>\n</html>\n";
}

}  // namespace causal::report
