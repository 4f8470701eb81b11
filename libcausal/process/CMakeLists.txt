causal_component(process)
