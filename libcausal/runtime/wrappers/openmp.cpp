// GCC's OpenMP library spins and makes its futex calls inline, so its own entry points are all that can be seen.
#include "libcausal/runtime/loading/library_bindings.h"
#include "libcausal/runtime/wrappers/wrapped_call.h"

namespace causal::runtime {
namespace {

using Word = long;
using Body = void (*)(void*);

/// Once there are tasks, threads do work inside barriers, which can then not be taken for waiting.
std::atomic<bool> has_tasks{false};
constinit thread_local void* running_body = nullptr;

template <class... Arguments>
void call_hidden(std::size_t entry, void* caller, Arguments... arguments) {
  const auto address = reinterpret_cast<std::uintptr_t>(caller);
  if (address >= process.own_code.begin && address < process.own_code.end) caller = running_body;
  reinterpret_cast<void (*)(Arguments...)>(find_library_entry(entry, caller))(arguments...);
}

constexpr Call kTeamWait{
    .kind = WaitKind::kCondition, .object = &has_tasks, .wakes = true, .spins = true, .sp = UINTPTR_MAX};

void begin_team_wait(std::uint64_t site) {
  Call wait = kTeamWait;
  wait.site = site;
  has_tasks.load(kRelaxed) ? pass_site(site) : static_cast<void>(enter(wait));
}

void end_team_wait(std::uint64_t site) {
  if (locals.thread != nullptr) leave(*locals.thread, kTeamWait);
  pass_site(site);
}

struct Region {
  Body body;
  void* data;
};

/// Each thread of the team waits from the end of one region to the start of its next.
void run_region(void* argument) {
  const Region region = *static_cast<Region*>(argument);
  const auto site = reinterpret_cast<std::uintptr_t>(region.body);
  void* const outer = running_body;
  running_body = reinterpret_cast<void*>(region.body);
  end_team_wait(site);
  region.body(region.data);
  running_body = outer;
  begin_team_wait(site + 1);
}

}  // namespace

// No entry point takes more words than its wrapper passes on.
#define REGION_WRAPPER(name)                                                                                 \
  EXPORTED void name(Body body, void* data, Word a, Word b, Word c, Word d, Word e, Word f) {                \
    void* const caller = reinterpret_cast<void*>(body);                                                      \
    if (!is_experimenting()) return call_hidden(library_entry(#name), caller, body, data, a, b, c, d, e, f); \
    Region region{body, data};                                                                               \
    begin_team_wait(0);                                                                                      \
    call_hidden(library_entry(#name), caller, run_region, &region, a, b, c, d, e, f);                        \
    end_team_wait(site_of(__builtin_return_address(0), __builtin_dwarf_cfa()));                              \
  }

REGION_WRAPPER(GOMP_parallel)
REGION_WRAPPER(GOMP_parallel_sections)
REGION_WRAPPER(GOMP_parallel_loop_dynamic)
REGION_WRAPPER(GOMP_parallel_loop_guided)
REGION_WRAPPER(GOMP_parallel_loop_runtime)
REGION_WRAPPER(GOMP_parallel_loop_nonmonotonic_dynamic)
REGION_WRAPPER(GOMP_parallel_loop_nonmonotonic_guided)
REGION_WRAPPER(GOMP_parallel_loop_nonmonotonic_runtime)
REGION_WRAPPER(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

#define TEAM_WAIT_WRAPPER(name)                                                             \
  EXPORTED void name(Word a) {                                                              \
    const std::uint64_t site = site_of(__builtin_return_address(0), __builtin_dwarf_cfa()); \
    const bool is_timed = takes_cheap_call();                                               \
    if (is_timed) begin_team_wait(site);                                                    \
    call_hidden(library_entry(#name), __builtin_return_address(0), a);                      \
    if (is_timed) end_team_wait(site);                                                      \
  }

TEAM_WAIT_WRAPPER(GOMP_barrier)
TEAM_WAIT_WRAPPER(GOMP_loop_end)
TEAM_WAIT_WRAPPER(GOMP_sections_end)
TEAM_WAIT_WRAPPER(GOMP_critical_start)
TEAM_WAIT_WRAPPER(GOMP_critical_end)
TEAM_WAIT_WRAPPER(GOMP_critical_name_start)
TEAM_WAIT_WRAPPER(GOMP_critical_name_end)

#define TASK_WRAPPER(name)                                                                                         \
  EXPORTED void name(void* body, Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) { \
    if (!has_tasks.load(kRelaxed)) has_tasks.store(true, kRelaxed);                                                \
    call_hidden(library_entry(#name), body, body, a, b, c, d, e, f, g, h, i, j);                                   \
  }

TASK_WRAPPER(GOMP_task)
TASK_WRAPPER(GOMP_taskloop)
TASK_WRAPPER(GOMP_taskloop_ull)

}  // namespace causal::runtime
