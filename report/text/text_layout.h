// Colour, columns and paragraphs for a terminal.
#pragma once

#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace causal::report {

enum class Ink : std::uint8_t { kPlain, kStrong, kFaint, kGood, kBad, kCaution };

struct TextStyle {
  bool colour = false;
  std::size_t width = 100;

  /// Colour on a terminal, unless NO_COLOR is set or TERM is `dumb`.
  static TextStyle of_descriptor(int descriptor);

  [[nodiscard]] std::string paint(const std::string& text, Ink ink) const;
};

/// Makes the text printable and breaks it between words. Lines after the first are indented as wide as `lead`.
void write_paragraph(std::ostream& out, const TextStyle& style, const std::string& lead, std::string_view text,
                     Ink ink = Ink::kPlain);

class ColumnTable {
 public:
  struct Cell {
    std::string text;
    Ink ink = Ink::kPlain;
  };

  /// One letter a column: `l` or `r`. A column with nothing below its heading is left out.
  ColumnTable(std::string alignments, const std::vector<std::string>& headings);

  void add_row(std::vector<Cell> cells);
  /// A paragraph below the last row.
  void add_note(std::string text, Ink ink = Ink::kFaint);
  void write(std::ostream& out, const TextStyle& style) const;

 private:
  struct Row {
    std::vector<Cell> cells;
    std::vector<Cell> notes;
  };

  [[nodiscard]] std::vector<std::size_t> column_widths() const;

  std::string alignments_;
  std::vector<Row> rows_;
};

}  // namespace causal::report
