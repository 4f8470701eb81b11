#include "report/text/text_layout.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sstream>

#include "libcausal/base/text.h"

namespace causal::report {
namespace {

std::string_view environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

TextStyle TextStyle::of_descriptor(int descriptor) {
  constexpr std::size_t kNarrowest = 60;
  constexpr std::size_t kWidest = 120;
  TextStyle style;
  style.colour =
      isatty(descriptor) != 0 && environment_value("NO_COLOR").empty() && environment_value("TERM") != "dumb";
  if (winsize size{}; ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    style.width = std::clamp<std::size_t>(size.ws_col, kNarrowest, kWidest);
  }
  return style;
}

std::string TextStyle::paint(const std::string& text, Ink ink) const {
  // Cyan and magenta stay apart for readers who confuse red and green.
  constexpr std::array kCodes{"", "1", "2", "1;36", "1;35", "33"};
  if (!colour || ink == Ink::kPlain || text.empty()) return text;
  return std::string("\x1b[") + kCodes.at(static_cast<std::size_t>(ink)) + "m" + text + "\x1b[0m";
}

void write_paragraph(std::ostream& out, const TextStyle& style, const std::string& lead, std::string_view text,
                     Ink ink) {
  const std::string indent(text_width(lead), ' ');
  std::istringstream words(printable_lines(text));
  std::string line = lead;
  bool has_word = false;
  for (std::string word; words >> word; has_word = true) {
    if (has_word && text_width(line) + 1 + text_width(word) > style.width) {
      out << style.paint(line, ink) << '\n';
      line = indent + word;
    } else {
      line += (has_word ? " " : "") + word;
    }
  }
  out << style.paint(line, ink) << '\n';
}

ColumnTable::ColumnTable(std::string alignments, const std::vector<std::string>& headings)
    : alignments_(std::move(alignments)), rows_(1) {
  for (const std::string& heading : headings) rows_.front().cells.push_back({heading, Ink::kFaint});
}

void ColumnTable::add_row(std::vector<Cell> cells) {
  for (Cell& cell : cells) cell.text = printable(cell.text);
  cells.resize(alignments_.size());
  rows_.push_back({std::move(cells), {}});
}

void ColumnTable::add_note(std::string text, Ink ink) { rows_.back().notes.push_back({std::move(text), ink}); }

std::vector<std::size_t> ColumnTable::column_widths() const {
  std::vector<std::size_t> widths(alignments_.size());
  for (std::size_t column = 0; column < widths.size(); ++column) {
    std::size_t& width = widths[column];
    for (std::size_t row = 1; row < rows_.size(); ++row)
      width = std::max(width, text_width(rows_[row].cells[column].text));
    if (width > 0) width = std::max(width, text_width(rows_.front().cells[column].text));
  }
  return widths;
}

void ColumnTable::write(std::ostream& out, const TextStyle& style) const {
  const std::vector<std::size_t> widths = column_widths();
  for (const Row& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] == 0) continue;
      const Cell& cell = row.cells[column];
      const std::string padding(widths[column] - text_width(cell.text), ' ');
      const std::string text = style.paint(cell.text, cell.ink);
      line += "  " + (alignments_[column] == 'r' ? padding + text : text + padding);
    }
    out << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    for (const Cell& note : row.notes) write_paragraph(out, style, "      ", note.text, note.ink);
  }
}

}  // namespace causal::report
