causal_layer(USES report/findings)
