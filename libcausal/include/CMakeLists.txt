causal_layer()
