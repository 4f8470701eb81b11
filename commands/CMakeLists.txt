causal_component(commands Threads::Threads causal_profile causal_symbols causal_process causal_offcpu causal_wallclock
                 causal_experiments causal_formats causal_report)
