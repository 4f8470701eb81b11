causal_unit_tests(symbols libcausal_symbols)
target_compile_definitions(symbols_tests PRIVATE SUBJECTS="${CMAKE_CURRENT_SOURCE_DIR}/subjects")

# The same tests with the reader of systems that have no libelfin. Linked directly, it takes the other's place.
if(CAUSAL_ELF_READER STREQUAL libelfin)
  add_executable(symbols_libelf_tests $<TARGET_OBJECTS:symbols_tests>
                                      ${PROJECT_SOURCE_DIR}/libcausal/symbols/elf_readers/libelf.cpp)
  target_link_libraries(symbols_libelf_tests PRIVATE $<TARGET_PROPERTY:symbols_tests,LINK_LIBRARIES>)
  add_dependencies(symbols_libelf_tests symbols_tests)
  add_test(NAME symbols_libelf COMMAND symbols_libelf_tests)
  set_tests_properties(symbols_libelf PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endif()
