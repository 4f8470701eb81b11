#pragma once

#include <string>

#include "report/findings/difference.h"

namespace causal::report {

/// A `StackView`'s weight for people: `1.25 s`, `3.5 MiB`, `1,200 samples`.
std::string weight_text(double weight, const std::string& unit);

/// `12.5%`, or `+12.5%`; a part of nothing is zero.
std::string share_text(double part, double whole);
std::string share_change_text(double change, double whole);

/// Percentages are of the later total.
class ChangeText {
 public:
  ChangeText(const Difference& difference, const Basis& basis) : difference_(difference), basis_(basis) {}

  [[nodiscard]] std::string weight(double value) const { return weight_text(value / basis_.units, difference_.unit); }
  [[nodiscard]] std::string from_to(const Change& change) const {
    return weight(change.before) + " to " + weight(change.after);
  }

  [[nodiscard]] std::string share(const Change& change) const {
    return share_change_text(change.delta(),
                             difference_.total.after > 0 ? difference_.total.after : difference_.total.before);
  }

  [[nodiscard]] std::string overall() const {
    return "In all, " + from_to(difference_.total) + (basis_.description.empty() ? "" : ", " + basis_.description) +
           ".";
  }

 private:
  const Difference& difference_;
  const Basis& basis_;
};

}  // namespace causal::report
