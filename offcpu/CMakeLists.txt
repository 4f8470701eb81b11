causal_layer(USES libcausal/profile)
