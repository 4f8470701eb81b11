causal_layer(USES experiments/estimate)
