causal_layer(USES libcausal/languages libcausal/languages/python_calls)
