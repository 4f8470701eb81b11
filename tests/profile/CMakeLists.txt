causal_unit_tests(profile causal_profile)
target_compile_definitions(profile_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}")
