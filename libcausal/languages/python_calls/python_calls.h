// Counts the calls of the Python functions that `--progress` names, from inside the program.
//
// This folder is part of the runtime, and keeps its rules, except that it may call the interpreter, which allocates.
// It runs no Python code of its own, so tracers, tracebacks and signal handlers never meet it. Only the named functions
// become slower: from 3.12 `sys.monitoring` watches them, and in 3.11 they get a copy of their code that counts.
#pragma once

#include <cstdint>

#include "libcausal/protocol/function_searches.h"
#include "libcausal/protocol/points.h"

namespace causal::languages::python_calls {

struct Host {
  protocol::SearchBoard* board;
  protocol::PointBoard* points;
  void (*visit)(std::uint32_t counter);
};

/// Call it before `main`. It does nothing to a process without CPython, nor while no profiler `is_there`.
void start(const Host& host, bool is_there);

/// Where a thread is, which decides what may be asked of the interpreter.
enum class Moment : std::uint8_t {
  kTick,       ///< In a signal handler.
  kBeforeWait  ///< About to sleep, poll or read, which the interpreter never does under one of its own mutexes.
};

/// Under standby: has the interpreter put the counting in, or take it out, at its next safe point. Cheap with nothing
/// to do.
void follow(bool is_there, Moment moment);

}  // namespace causal::languages::python_calls
