#pragma once

#include <csignal>
#include <optional>

namespace causal::inline base {

struct SentSignal {
  int number = 0;               ///< 0 for none.
  std::optional<sigval> value;  ///< From `sigqueue`, which cannot address a process group.
};

}  // namespace causal::base
