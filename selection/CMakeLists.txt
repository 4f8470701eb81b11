causal_layer(USES formats offcpu)
