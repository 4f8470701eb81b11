// Which copy of the OpenMP library, or of liburing, a module was bound to. One process can hold several, as Python's
// wheels bring them.
#pragma once

#include <cstddef>
#include <string_view>

namespace causal::runtime {

inline constexpr std::string_view kLibraryEntries[] = {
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
    "__io_uring_get_cqe",
    "__io_uring_sqring_wait",
    "io_uring_enter",
    "io_uring_enter2",
    "io_uring_submit",
    "io_uring_submit_and_get_events",
    "io_uring_submit_and_wait",
    "io_uring_submit_and_wait_timeout",
    "io_uring_wait_cqe_timeout",
    "io_uring_wait_cqes",
};

/// Does not compile for a name that is not listed.
consteval std::size_t library_entry(std::string_view name) {
  std::size_t index = 0;
  while (kLibraryEntries[index] != name) ++index;
  return index;
}

/// For a module that is being loaded. Later would be too late: a copy that is opened globally in between would be found
/// first, and a team that a constructor starts cannot get the loader's lock.
void bind_libraries_at(void* address);

/// The function that the code at `caller` would have called without us.
void* find_library_entry(std::size_t entry, void* caller);

}  // namespace causal::runtime
