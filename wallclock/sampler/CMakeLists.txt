causal_layer(USES wallclock/stacks wallclock/usage)
