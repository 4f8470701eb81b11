#include "report/text/curve_plot.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "libcausal/base/figures.h"

namespace causal::report {
namespace {

constexpr int kPlotRows = 7;
constexpr int kPercentPerColumn = 2;
constexpr int kPlotColumns = 100 / kPercentPerColumn + 1;
constexpr std::size_t kAxisLabelWidth = 6;

std::string axis_label(const std::string& text) {
  return std::string(kAxisLabelWidth - std::min(text.size(), kAxisLabelWidth), ' ') + text;
}

}  // namespace

std::string sparkline(const TargetResult& result, double top) {
  constexpr std::array kBlocks{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr int kLargestSpeedup = 90;
  if (!result.fit || top <= 0) return "";
  std::string line;
  for (std::size_t step = 0; step < kBlocks.size(); ++step) {
    const std::size_t speedup = step * kLargestSpeedup / (kBlocks.size() - 1);
    if (speedup >= result.fit->band.size()) break;
    const double height = std::clamp(result.fit->band[speedup].estimate.gain / top, 0.0, 1.0);
    line += kBlocks.at(std::lround(height * (kBlocks.size() - 1)));
  }
  return line;
}

std::vector<std::string> plot_curve(const TargetResult& result) {
  const std::vector<CurvePoint> no_band;
  const std::vector<CurvePoint>& band = result.fit ? result.fit->band : no_band;
  double low = 0;
  double high = 1;
  for (const CurvePoint& point : result.fit ? band : result.curve) {
    low = std::min(low, point.estimate.gain);
    high = std::max(high, point.estimate.gain);
  }
  // Whole steps, so that zero falls on a row, with room for points that lie beyond the fit.
  const double step = std::ceil(1.15 * (high - low) / (kPlotRows - (low < 0 ? 2 : 1)));
  const double top = step * (kPlotRows - 1 + std::floor(low / step));

  std::vector grid(kPlotRows, std::vector<std::string>(kPlotColumns, " "));
  const auto mark = [&](const CurvePoint& point, const char* symbol) {
    const auto row = static_cast<int>(std::lround((top - point.estimate.gain) / step));
    const int column = std::clamp(point.speedup / kPercentPerColumn, 0, kPlotColumns - 1);
    grid[std::clamp(row, 0, kPlotRows - 1)][column] = row < 0 ? "↑" : row >= kPlotRows ? "↓" : symbol;
  };
  for (const CurvePoint& point : band) mark(point, "·");
  for (const CurvePoint& point : result.curve) mark(point, "●");

  std::vector<std::string> lines;
  for (int row = 0; row < kPlotRows; ++row) {
    const double gain = top - row * step;
    const bool is_labelled = row == 0 || row == kPlotRows - 1 || gain == 0;
    std::string line = is_labelled ? axis_label(figures::percent(gain, 0)) + " ┤" : axis_label("") + " │";
    for (const std::string& cell : grid[row]) line += cell;
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  std::string axis = axis_label("") + " └";
  for (int column = 0; column < kPlotColumns; ++column) axis += column % 10 == 0 ? "┬" : "─";
  lines.push_back(axis);
  lines.push_back(axis_label("") + "  0         20        40        60        80        100% faster");
  return lines;
}

}  // namespace causal::report
