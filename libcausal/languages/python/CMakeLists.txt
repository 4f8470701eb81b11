add_subdirectory(names)
add_subdirectory(objects)
causal_layer(USES libcausal/symbols libcausal/process libcausal/languages/python/names libcausal/languages/python/objects)
