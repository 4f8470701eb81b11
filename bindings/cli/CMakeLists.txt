# USES commands
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(causal ${sources})
target_link_libraries(causal PRIVATE commands Boost::program_options)
target_link_options(causal PRIVATE $<$<BOOL:${CAUSAL_USE_LLD}>:-fuse-ld=lld>)
set_target_properties(causal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CAUSAL_BINARY_FOLDER})
# These files only parse options. Yet not -O0: the linker takes the first copy of a template, and theirs come first.
target_compile_options(causal PRIVATE $<$<CONFIG:Release>:-O1>)
add_dependencies(causal causal_runtime)
