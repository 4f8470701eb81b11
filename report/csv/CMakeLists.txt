causal_layer(USES formats report/findings)
