causal_unit_tests(unwind libcausal_unwind)
target_compile_options(unwind_tests PRIVATE -O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
