#include "report/html/flame_svg.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "libcausal/base/figures.h"
#include "libcausal/base/text.h"
#include "report/html/labels.h"
#include "report/html/markup.h"

namespace causal::report {
namespace {

// assets/flame.js lays frames out again by the same measures, at the width that the graph really has.
constexpr int kRowHeight = 18;
constexpr int kFlameHeaderHeight = 62;
constexpr int kFlameFooterHeight = 30;
constexpr double kLetterWidth = 7.3;
constexpr double kNarrowestFrame = 0.5;
constexpr double kAssumedWidth = 1200;
/// Browsers slow down beyond this.
constexpr std::size_t kMostFrames = 30'000;

std::string frame_label(const std::string& name, double pixels) {
  constexpr double kPadding = 6;
  constexpr double kFewestLetters = 3;
  const double letters = (pixels - kPadding) / kLetterWidth;
  return letters < kFewestLetters ? "" : fitting_name(printable(name), static_cast<std::size_t>(letters));
}

/// One on each line, for the script to choose from.
void write_shorter_names(std::ostream& out, const std::string& name) {
  const std::vector<std::string> forms = shorter_names(name);
  for (const std::string& form : forms)
    out << (&form == forms.data() ? " data-names=\"" : "&#10;") << escape_markup(form);
  if (!forms.empty()) out << '"';
}

void write_frame(std::ostream& out, const std::string& name, const CallNode& node, const FrameLook& look, double total,
                 bool icicle, bool is_first_of_name) {
  const double left = node.left / total;
  const double width = node.width / total;
  const auto depth = static_cast<std::int64_t>(node.depth);
  const std::int64_t y = icicle ? depth * kRowHeight : -(depth + 1) * kRowHeight;
  out << "<g class=\"frame " << look.style << "\" data-depth=\"" << depth << '"';
  if (look.share) out << " data-share=\"" << *look.share << '"';
  if (is_first_of_name) write_shorter_names(out, name);
  if (width * kAssumedWidth < kNarrowestFrame) out << " display=\"none\"";
  out << "><title>" << escape_markup(name) << '\n'
      << escape_markup(look.figures) << "</title><rect x=\"" << 100 * left << "%\" y=\"" << y << "\" width=\""
      << 100 * width << "%\" height=\"" << kRowHeight - 1 << "\"/><text x=\"" << 100 * left << "%\" y=\"" << y + 13
      << "\" dx=\"3\">" << escape_markup(frame_label(name, width * kAssumedWidth)) << "</text></g>\n";
}

void write_flame_header(std::ostream& out, const std::string& title, const std::string& subtitle) {
  out << R"(<rect class="backdrop" width="100%" height="100%"/>)"
      << R"(<text class="heading" x="1%" y="24">)" << escape_markup(title) << "</text>\n"
      << R"(<text class="note" x="1%" y="48">)" << escape_markup(subtitle) << "</text>\n"
      << R"(<foreignObject x="40%" y="4" width="59%" height="32"><div xmlns="http://www.w3.org/1999/xhtml" class="controls">)"
      << R"(<output class="matched"></output><button type="button" class="reset">Reset zoom</button>)"
      << R"(<input type="search" class="search" placeholder="Search: text or regex" aria-label="Search functions"/>)"
      << "</div></foreignObject>\n";
}

constexpr std::string_view kFlameStyle =
#include "assets/flame.css.inc"
    ;
constexpr std::string_view kFlameScript =
#include "assets/flame.js.inc"
    ;

}  // namespace

std::string_view flame_shades() {
  return
#include "assets/flame_shades.css.inc"
      ;
}

std::string_view names_script() {
  return
#include "assets/names.js.inc"
      ;
}

std::string draw_flame(const FlameDrawing& drawing, const FlameOptions& options) {
  const CallTree tree = build_call_tree(drawing.stacks, kMostFrames);
  const double total = tree.nodes.front().width;
  std::size_t rows = 1;
  for (const CallNode& node : tree.nodes) {
    if (node.width * kAssumedWidth >= kNarrowestFrame * total) rows = std::max(rows, node.depth + 1);
  }
  const std::size_t height = kFlameHeaderHeight + rows * kRowHeight + kFlameFooterHeight;
  std::string subtitle = total > 0 ? drawing.subtitle : "There are no samples in this view.";
  if (tree.left_out > 0)
    subtitle += " The narrowest " + figures::counted(tree.left_out, "frame") + " are left out; --focus shows them.";

  std::ostringstream out;
  out.precision(9);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  out << R"(<svg xmlns="http://www.w3.org/2000/svg" class="flame)" << (options.icicle ? " icicle" : "")
      << (tree.left_out > 0 ? " pruned" : "") << R"(" width="100%" height=")" << height
      << R"(" role="group" aria-label=")" << escape_markup(options.title) << "\">\n";
  out << "<style><![CDATA[\n" << kFlameStyle << flame_shades() << "]]></style>\n";
  write_flame_header(out, options.title, subtitle);
  out << R"(<svg class="plot" x="1%" width="98%" y=")"
      << (options.icicle ? kFlameHeaderHeight : height - kFlameFooterHeight)
      << R"(" overflow="visible"><g class="frames" tabindex="0" role="application" aria-label="Arrow keys move, Enter zooms, Escape resets">)"
      << '\n';
  const std::string root_name = "all";
  std::set<NameId> named;
  for (const CallNode& node : tree.nodes) {
    if (total > 0)
      write_frame(out, node.depth == 0 ? root_name : drawing.names[node.name], node, drawing.look(node), total,
                  options.icicle, node.depth > 0 && named.insert(node.name).second);
  }
  out << "</g></svg>\n"
      << R"(<text class="details" x="1%" y="100%" dy="-10" aria-live="polite"></text>)" << '\n';
  out << "<script><![CDATA[\n" << names_script() << kFlameScript << "]]></script>\n";
  out << "</svg>\n";
  return std::move(out).str();
}

}  // namespace causal::report
