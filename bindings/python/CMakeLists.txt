# USES libcausal/include commands
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_native NO_EXTRAS ${sources})
target_link_libraries(_native PRIVATE commands)
# These files only convert values, so they get as little optimisation as those of the command line.
target_compile_options(_native PRIVATE -O1)
target_link_options(_native PRIVATE -Wl,--exclude-libs,ALL)

Python_add_library(_marks MODULE WITH_SOABI marks.c)
target_include_directories(_marks PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_marks PRIVATE ${CMAKE_DL_LIBS})

add_executable(launcher launcher.c)
target_compile_definitions(launcher PRIVATE PYTHON_FOLDER="python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")

if(SKBUILD)
  install(TARGETS _native _marks DESTINATION .)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/types/_types.py DESTINATION .)
  install(PROGRAMS $<TARGET_FILE:launcher> DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME causal)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/libcausal/include DESTINATION .)
endif()
