# The runtime compiles these sources too, so its rules hold here.
causal_layer(USES libcausal/protocol)
