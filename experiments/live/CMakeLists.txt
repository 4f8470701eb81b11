causal_layer(USES wallclock/usage experiments/targets experiments/engine)
