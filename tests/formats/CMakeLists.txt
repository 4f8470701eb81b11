causal_unit_tests(formats formats)
