causal_layer(USES libcausal/protocol)
