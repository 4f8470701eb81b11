causal_layer(USES libcausal/symbols libcausal/languages/kernel LINKS Threads::Threads)
