causal_layer(USES libcausal/symbols)
