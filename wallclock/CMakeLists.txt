causal_component(wallclock causal_offcpu causal_unwind Threads::Threads)
