causal_unit_tests(commands commands)
