#pragma once

#include "commands/options/common.h"
#include "libcausal/base/run_control.h"
#include "report/text/text_layout.h"

namespace causal::commands {

/// Where `top` shows its frames.
class TopDisplay {
 public:
  struct Shape {
    report::TextStyle style;
    std::size_t height = 0;
    bool has_keys = false;
  };

  virtual ~TopDisplay() = default;

  [[nodiscard]] virtual Shape shape() const = 0;
  /// False if nobody is watching any more.
  virtual bool show(const std::string& frame) = 0;
  /// Waits no longer than that.
  virtual std::optional<char> read_key(Nanoseconds longest) = 0;
};

struct TopOptions {
  std::optional<int> pid;
  bool no_perf = false;
  std::optional<Nanoseconds> duration;
};

Syntax syntax_of(TopOptions& options);

/// Shows a frame each second until `q`, an interrupt, the duration's end or the process's. Throws `Error`.
void top(const TopOptions& options, TopDisplay& display, const RunControl& control);

}  // namespace causal::commands
