causal_layer(USES offcpu experiments/verdicts)
