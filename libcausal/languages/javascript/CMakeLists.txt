causal_layer(USES libcausal/languages/jit libcausal/languages/javascript/inside)
