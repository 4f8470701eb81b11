#include "libcausal/base/typed_values.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "libcausal/base/error.h"
#include "libcausal/base/words.h"

namespace causal::inline base {

Nanoseconds parse_duration(const std::string& text, const std::string& option) {
  static const std::map<std::string, double> seconds_per_unit = {{"ns", 1e-9}, {"us", 1e-6}, {"µs", 1e-6}, {"ms", 1e-3},
                                                                 {"", 1},      {"s", 1},     {"m", 60},    {"min", 60},
                                                                 {"h", 3600},  {"d", 86400}};
  constexpr double kLongestSeconds = 1e9;  // Sums of such times still fit in 64 bits of nanoseconds.
  const std::string clean = boost::to_lower_copy(boost::trim_copy(text));
  double number = 0;
  const auto [rest, error] = std::from_chars(clean.data(), clean.data() + clean.size(), number);
  const auto unit = seconds_per_unit.find(boost::trim_copy(std::string(rest)));
  if (error != std::errc{} || unit == seconds_per_unit.end() ||
      !(number >= 0 && number * unit->second <= kLongestSeconds)) {
    throw Error(option + " needs a time such as 30s, 250ms or 2m, not '" + text + "'.");
  }
  return from_seconds(number * unit->second);
}

double parse_percent(const std::string& text, const std::string& option) {
  char* end = nullptr;
  const double percent = std::strtod(text.c_str(), &end);
  if (end == text.c_str() || !std::isfinite(percent) || (*end != '\0' && std::string_view(end) != "%")) {
    throw Error(option + " takes a percentage, such as 5 or 50%, not '" + text + "'.");
  }
  return percent;
}

std::map<std::string, std::string> parse_labels(const std::vector<std::string>& texts) {
  std::map<std::string, std::string> labels;
  for (const std::string& text : texts) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Error("--label cannot be " + excerpt(text) + ".\n  Give KEY=VALUE, such as version=1.4.");
    }
    if (!labels.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
      throw Error("--label gives " + excerpt(text.substr(0, equals)) + " twice, and a label has one value.");
    }
  }
  return labels;
}

}  // namespace causal::base
