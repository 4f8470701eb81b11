causal_layer(USES libcausal/process libcausal/profile)
