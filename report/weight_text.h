#pragma once

#include <string>

namespace causal {

/// A `StackView`'s weight for people: `1.25 s`, `3.5 MiB`, `1,200 samples`.
std::string weight_text(double weight, const std::string& unit);

/// `12.5%`, or `+12.5%`; a part of nothing is zero.
std::string share_text(double part, double whole);
std::string share_change_text(double change, double whole);

}  // namespace causal
