causal_layer(USES formats)
