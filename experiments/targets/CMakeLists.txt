causal_layer(USES libcausal/program experiments/plan)
