causal_layer(USES libcausal/base)
