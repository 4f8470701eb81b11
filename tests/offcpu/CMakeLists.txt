causal_unit_tests(offcpu offcpu)
