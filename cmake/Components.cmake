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

# causal_layer([USES FOLDER...] [LINKS LIBRARY...]) makes a library of the current folder, named as its path is with _
# for /. It may include from the folders that it uses, and from those that they use: scripts/check-layers sees to that.
function(causal_layer)
  cmake_parse_arguments(layer "" "" "USES;LINKS" ${ARGN})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REPLACE / _ name ${name})
  list(TRANSFORM layer_USES REPLACE / _)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  if(sources)
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC causal_settings ${layer_USES} ${layer_LINKS})
  else()
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${layer_USES})
  endif()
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
