#include "libcausal/base/figures.h"

#include <cmath>
#include <iomanip>
#include <sstream>

namespace causal::inline base::figures {

std::string fixed(double value, int decimals) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  const bool rounds_to_zero = std::abs(value) < 0.5 * std::pow(10, -decimals);
  text << std::fixed << std::setprecision(decimals) << (rounds_to_zero ? 0.0 : value);
  return text.str();
}

std::string percent(double value, int decimals) { return fixed(value, decimals) + "%"; }

std::string signed_percent(double value) { return (value >= 0.05 ? "+" : "") + percent(value); }

std::string amount(double value) {
  if (value < 100 && value == std::round(value)) return fixed(value, 0);
  if (value < 99.95) return fixed(value, value < 0.9995 ? 3 : value < 9.995 ? 2 : 1);
  std::string digits = fixed(value, 0);
  for (auto place = std::ssize(digits) - 3; place > 0; place -= 3) digits.insert(place, ",");
  return digits;
}

std::string counted(std::size_t count, const std::string& noun) {
  return amount(static_cast<double>(count)) + " " + noun + (count == 1 ? "" : "s");
}

std::string duration(double seconds) {
  if (seconds >= 1 || seconds == 0) return amount(seconds) + " s";
  if (seconds >= 1e-3) return amount(seconds * 1e3) + " ms";
  return seconds >= 1e-6 ? amount(seconds * 1e6) + " µs" : amount(seconds * 1e9) + " ns";
}

}  // namespace causal::base
