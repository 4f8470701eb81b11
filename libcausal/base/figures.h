// Numbers as people read them.
#pragma once

#include <string>

#include "libcausal/base/units.h"

namespace causal::inline base::figures {

/// `12.3`, and never `-0.0`.
std::string fixed(double value, int decimals = 1);
/// `12.3%`.
std::string percent(double value, int decimals = 1);
/// `+12.3%`.
std::string signed_percent(double value);
/// Three significant digits, or a whole number with its thousands set apart.
std::string amount(double value);
/// `1 pair`, `1,200 pairs`.
std::string counted(std::size_t count, const std::string& noun);
/// `1.25 ms`.
std::string duration(double seconds);

}  // namespace causal::base
