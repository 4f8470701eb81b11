#include "commands/option_values.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>
#include <map>

#include "libcausal/profile/error.h"

namespace causal {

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

}  // namespace causal
