#pragma once

#include <chrono>
#include <utility>

#include "bindings/python/definitions.h"
#include "libcausal/base/run_control.h"

namespace causal::python {

/// Connects a long command to a `causalprof._monitor.Monitor`. What Python raises meanwhile, such as a
/// KeyboardInterrupt, stops the command and is left in the monitor's `interruption`. At Ctrl-C the program gets SIGINT,
/// as it would without us, and is ended only if it outlasts that or Ctrl-C comes again.
class Watch {
 public:
  explicit Watch(py::object monitor) : monitor_(std::move(monitor)) {}

  /// Calls `command` with a `RunControl`, and without the GIL.
  template <typename Command>
  auto follow(Command command) {
    const RunControl control{.on_status = [this](const std::string& line) { tell("status", line); },
                             .on_notice = [this](const std::string& message) { tell("notice", message); },
                             .should_stop = [this] { return should_stop(); },
                             .take_signal = [this] { return std::exchange(signal_, {}); },
                             .was_interrupted = [this] { return stop_time_ != Clock::time_point::max(); }};
    auto result = without_gil([&] { return command(control); });
    tell("status", "");  // Also takes a Ctrl-C that ended the program before we saw it.
    return result;
  }

 private:
  using Clock = std::chrono::steady_clock;

  template <typename Call>
  void with_gil(Call call) {
    const py::gil_scoped_acquire held;
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      call();
    } catch (const py::error_already_set& error) {
      monitor_.attr("interruption") = error.value();
      interrupt(error.matches(PyExc_KeyboardInterrupt));
    }
  }

  void interrupt(bool is_ctrl_c) {
    // A second signal would cut a tidy shutdown short, but the user is waiting.
    constexpr std::chrono::seconds kTimeToShutDown(3);
    if (is_ctrl_c && stop_time_ == Clock::time_point::max()) {
      signal_ = {SIGINT};
      stop_time_ = Clock::now() + kTimeToShutDown;
    } else {
      is_stopping_ = true;
    }
  }

  void tell(const char* method, const std::string& text) {
    with_gil([&] { monitor_.attr(method)(to_text(text)); });
  }

  bool should_stop() {
    // Waiting for the GIL can take milliseconds from an experiment.
    constexpr std::chrono::milliseconds kInterval(50);
    const auto now = Clock::now();
    if (!is_stopping_ && now >= next_question_) {
      next_question_ = now + kInterval;
      with_gil([&] { is_stopping_ = monitor_.attr("should_stop")().cast<bool>(); });
    }
    return is_stopping_ || now >= stop_time_;
  }

  py::object monitor_;
  Clock::time_point next_question_;
  Clock::time_point stop_time_ = Clock::time_point::max();
  SentSignal signal_;
  bool is_stopping_ = false;
};

}  // namespace causal::python
