causal_layer(USES experiments/plan)
