# The build tree has the layout of an installation, so the command finds the runtime the same way in both.
set(CAUSAL_BINARY_FOLDER ${PROJECT_BINARY_DIR}/bin)
set(CAUSAL_RUNTIME_FOLDER ${PROJECT_BINARY_DIR}/lib/causal)

# Settings for all code outside the profiled program.
add_library(causal_settings INTERFACE)
target_include_directories(causal_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(causal_settings INTERFACE CAUSAL_VERSION="${PROJECT_VERSION}")
if(CAUSAL_SANITIZE)
  target_compile_options(causal_settings INTERFACE -fsanitize=${CAUSAL_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(causal_settings INTERFACE -fsanitize=${CAUSAL_SANITIZE})
endif()

# causal_component(NAME LIBRARY...) makes the library causal_NAME from the sources below the current folder.
function(causal_component name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(causal_${name} STATIC ${sources})
  target_link_libraries(causal_${name} PUBLIC causal_settings ${ARGN})
endfunction()

# causal_unit_tests(NAME LIBRARY...) makes the GoogleTest program NAME_tests from the current folder's *_test.cpp.
function(causal_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE causal_settings GTest::gmock GTest::gtest_main rapidcheck ${ARGN})
  target_compile_options(${name}_tests PRIVATE -O0)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 300)
endfunction()
