causal_layer(USES libcausal/program wallclock/sampler)
