causal_layer(USES libcausal/program libcausal/languages/kernel wallclock/usage report/findings)
