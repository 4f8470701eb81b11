#include "report/findings/weight_text.h"

#include <cmath>

#include "libcausal/base/figures.h"
#include "libcausal/profile/stack_view.h"

namespace causal::report {

std::string weight_text(double weight, const std::string& unit) {
  if (weight == 0) return "0";
  if (weight == 1 && unit == "samples") return "1 sample";
  if (unit == kMicroseconds) return figures::duration(weight / 1e6);
  if (unit == "nanoseconds") return figures::duration(weight / 1e9);
  if (unit != kBytes)
    return (weight == std::floor(weight) && weight < 1000 ? figures::fixed(weight, 0) : figures::amount(weight)) + " " +
           unit;
  constexpr double kStep = 1024;
  for (const char* multiple : {" B", " KiB", " MiB", " GiB"}) {
    if (weight < kStep) return figures::amount(weight) + multiple;
    weight /= kStep;
  }
  return figures::amount(weight) + " TiB";
}

std::string share_text(double part, double whole) { return figures::percent(whole > 0 ? 100 * part / whole : 0); }

std::string share_change_text(double change, double whole) {
  return figures::signed_percent(whole > 0 ? 100 * change / whole : 0);
}

}  // namespace causal::report
