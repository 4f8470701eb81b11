causal_unit_tests(speedup)
target_sources(speedup_tests PRIVATE simulated_machine.cpp)
# The simulated machines have up to 128 cores.
target_compile_options(speedup_tests PRIVATE -O1)
