causal_layer(USES libcausal/process offcpu)
