causal_unit_tests(wallclock wallclock_sampler libcausal_languages_go)
target_compile_definitions(wallclock_tests PRIVATE GO_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/own_frames.go")
