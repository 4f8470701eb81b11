# For the profiler and the tests. The runtime compiles these sources itself, with its own flags.
causal_component(unwind)
