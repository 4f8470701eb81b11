#pragma once

#include "libcausal/base/units.h"

namespace causal::process {

/// The first process, or an orphan, which the keeper has waited for.
struct ReapedProcess {
  int pid;
  Nanoseconds cpu;  ///< With that of the children which it has waited for.
};

}  // namespace causal::process
