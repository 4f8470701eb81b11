causal_layer(USES experiments/checks)
