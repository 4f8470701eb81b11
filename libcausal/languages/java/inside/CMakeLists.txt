# The runtime compiles these sources itself, with its own flags.
causal_layer(USES libcausal/unwind)
