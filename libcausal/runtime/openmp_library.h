// Which copy of the OpenMP library a module was bound to. One process can hold several, as Python's wheels bring them.
#pragma once

#include <cstddef>
#include <string_view>

namespace causal::runtime {

inline constexpr std::string_view kOpenMpEntries[] = {
    "GOMP_barrier",
    "GOMP_critical_end",
    "GOMP_critical_name_end",
    "GOMP_critical_name_start",
    "GOMP_critical_start",
    "GOMP_loop_end",
    "GOMP_parallel",
    "GOMP_parallel_loop_dynamic",
    "GOMP_parallel_loop_guided",
    "GOMP_parallel_loop_maybe_nonmonotonic_runtime",
    "GOMP_parallel_loop_nonmonotonic_dynamic",
    "GOMP_parallel_loop_nonmonotonic_guided",
    "GOMP_parallel_loop_nonmonotonic_runtime",
    "GOMP_parallel_loop_runtime",
    "GOMP_parallel_sections",
    "GOMP_sections_end",
    "GOMP_task",
    "GOMP_taskloop",
    "GOMP_taskloop_ull",
};

/// Does not compile for a name that is not listed.
consteval std::size_t openmp_entry(std::string_view name) {
  std::size_t index = 0;
  while (kOpenMpEntries[index] != name) ++index;
  return index;
}

/// For a module that is being loaded. Later would be too late: a copy that is opened globally in between would be found
/// first, and a team that a constructor starts cannot get the loader's lock.
void bind_openmp_at(void* address);

/// The function that the code at `caller` would have called without us.
void* find_openmp(std::size_t entry, void* caller);

}  // namespace causal::runtime
