causal_layer(USES offcpu wallclock/usage experiments/targets experiments/engine)
