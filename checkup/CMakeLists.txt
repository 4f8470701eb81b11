causal_layer(USES libcausal/program wallclock/usage report/findings)
