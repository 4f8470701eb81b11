causal_unit_tests(symbols libcausal_symbols)
target_compile_definitions(symbols_tests PRIVATE SUBJECTS="${CMAKE_CURRENT_SOURCE_DIR}/subjects")
