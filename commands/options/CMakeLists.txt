causal_layer(USES libcausal/program selection report/html)
