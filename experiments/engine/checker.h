#pragma once

#include "experiments/engine/subject.h"

namespace causal::experiments {

/// The windows that test one trial, beside its control window.
struct CheckWindows {
  Window plain;
  std::optional<Window> slowed;
  int slowdown = kUsualSlowdown;
  int washout = 0;  ///< Of the control window.
  bool has_slack = false;
  bool may_meet_unseen = false;  ///< Several threads work, and run for a while with no call.
};

/// Stores the checks, and makes the method finer when they show that time escapes.
class Checker {
 public:
  explicit Checker(Subject& subject) : subject_(subject) {}

  /// A copy for one trial, since what that shows must not change the method between two of its windows.
  Method choose_method(Nanoseconds interval);
  void add(const Trial& trial, const Method& method, const Window& control, const CheckWindows& windows,
           Nanoseconds interval);

  [[nodiscard]] Method& method() { return method_; }

 private:
  Subject& subject_;
  Method method_;
};

}  // namespace causal::experiments
