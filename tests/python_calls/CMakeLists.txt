causal_unit_tests(python_calls libcausal_languages_python)
target_sources(python_calls_tests PRIVATE ${PROJECT_SOURCE_DIR}/libcausal/languages/python/inside/calls/counting_bytecode.cpp)
