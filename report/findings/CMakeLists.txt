causal_layer(USES experiments/verdicts)
