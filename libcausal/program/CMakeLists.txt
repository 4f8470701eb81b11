causal_layer(USES libcausal/languages)
