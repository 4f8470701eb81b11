// Tells a profiler that launched the program of the programs and children that this process starts, so that it notices
// those that get no runtime. All of it is async-signal-safe, and safe in a child of `vfork`.
#pragma once

#include "libcausal/protocol/family.h"
#include "libcausal/runtime/runtime.h"

namespace causal::runtime {

/// What would keep a program that this process starts from being profiled.
protocol::Obstacle obstacle_for_children();

void report_arrival();
/// The calling process is about to run `program`; with an empty name, to go on unprofiled.
void report_exec(const char* program);
void report_failed_exec();
void report_spawn(int child, const char* program, Nanos asked_at);
void report_untimed(int tid);

/// Call these around a wait for a child. `child` is 0 for a shell whose id libc keeps to itself.
void before_reaping();
void report_reaped(int child, protocol::Obstacle obstacle = protocol::Obstacle::kNone);

}  // namespace causal::runtime
