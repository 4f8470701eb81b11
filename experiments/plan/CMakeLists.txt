causal_layer(USES libcausal/speedup experiments/checks)
