causal_layer(USES libcausal/symbols libcausal/process)
