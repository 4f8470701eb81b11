causal_layer(USES libcausal/unwind libcausal/profile libcausal/process libcausal/symbols LINKS Threads::Threads)
