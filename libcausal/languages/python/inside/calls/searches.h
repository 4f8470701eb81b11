// Holds code against the names that the profiler seeks, and tells it what was found. Needs the GIL.
#pragma once

#include <cstdint>

#include "libcausal/languages/python/inside/calls/api.h"
#include "libcausal/runtime/runtime.h"
#include "libcausal/runtime/wrappers/progress.h"

namespace causal::languages::python::calls {

inline protocol::SearchBoard& board() { return runtime::process.shared->searches; }

/// The counters of one function, which several names may match. It is one word, so that a code object can hold it.
struct Counters {
  static constexpr int kBitsEach = 9;
  static_assert(protocol::PointBoard::kMaxPoints < 1 << kBitsEach);

  std::uintptr_t word = 0;

  [[nodiscard]] bool empty() const { return word == 0; }
  [[nodiscard]] bool is_full() const { return word >> (64 - kBitsEach) != 0; }
  void add(std::uint32_t counter) { word = word << kBitsEach | (counter + 1); }
  void visit() const {
    for (std::uintptr_t rest = word; rest != 0; rest >>= kBitsEach)
      runtime::visit_probe((rest & ((1 << kBitsEach) - 1)) - 1);
  }
};

/// Reads the names of that edition of the board. With 0, nothing matches any more.
void begin_searches(std::uint32_t edition);

/// Empty unless `code` is that of a function that is sought.
Counters counters_for(Object* code);

}  // namespace causal::languages::python::calls
