add_subdirectory(objects)
causal_layer(USES libcausal/symbols libcausal/process libcausal/languages/python/objects)
