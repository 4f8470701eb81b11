#pragma once

#include <unordered_map>

#include "libcausal/base/clock.h"
#include "libcausal/languages/python/builds.h"
#include "libcausal/languages/python/functions.h"
#include "libcausal/process/interpreter.h"

namespace causal::languages::python {

/// CPython, as the profiler sees it from outside.
class Python final : public Functions, public process::Interpreter {
 public:
  using Functions::Functions;

  std::vector<std::string> warnings() override;

  bool runs_in(int pid, int tid) override;
  process::ScriptReader reader_of(int pid, int tid) override;
  std::vector<protocol::ScriptFrame> name_frames(int pid, int tid,
                                                 std::span<const protocol::ScriptFrame> frames) override;
  std::string thread_name(int pid, int tid, const std::string& name) override;
  std::optional<int> holder_of_own_lock(int pid, int tid, std::uint64_t futex) override;

 private:
  struct ThreadState {
    std::uint64_t address = 0;
    std::uint64_t object = 0;
  };
  struct KnownCode {
    std::uint64_t fingerprint = 0;
    std::uint32_t number = 0;
  };
  struct Process {
    std::optional<Build> build;
    Nanoseconds first_seen = monotonic_now();
    Nanoseconds next_search{};
    Nanoseconds next_listing{};
    std::unordered_map<int, ThreadState> threads;
    std::unordered_map<std::uint64_t, KnownCode> code;
  };

  static void list_threads(Process& process, int tid);
  /// Null for a thread that runs no Python.
  ThreadState* state_of(int pid, int tid);
  void forget_the_dead();

  Builds builds_;
  std::unordered_map<int, Process> processes_;
  std::size_t processes_after_pruning_ = 0;
};

}  // namespace causal::languages::python
