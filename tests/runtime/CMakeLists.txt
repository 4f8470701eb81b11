causal_unit_tests(runtime)
