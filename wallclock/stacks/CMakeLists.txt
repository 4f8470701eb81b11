causal_layer(USES libcausal/unwind libcausal/profile libcausal/process LINKS Threads::Threads)
