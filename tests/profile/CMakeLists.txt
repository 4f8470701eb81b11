causal_unit_tests(profile libcausal_profile)
target_compile_definitions(profile_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
