// The starts and ends of threads and processes, as wakes. Each function does nothing unless wakes are traced.
#pragma once

#include "libcausal/runtime/thread.h"

namespace causal::runtime {

/// For the thread or process that the caller is about to create.
protocol::Stamp stamp_of_creator();

void trace_thread_start(const protocol::Stamp& creator);
void trace_fork(const protocol::Stamp& creator);

/// The next program finds its creator on the board. In a child of `vfork`, that is the parent's thread.
void trace_exec();
protocol::Stamp trace_spawning();
void trace_spawned(int child, const protocol::Stamp& creator);
void trace_program_start();

void trace_thread_end();
void trace_process_end();

}  // namespace causal::runtime
