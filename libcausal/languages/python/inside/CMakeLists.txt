# The runtime compiles these sources, so its rules hold here.
# USES libcausal/runtime libcausal/languages/python/names libcausal/languages/python/objects
