# The folders are fixed, since the command finds the runtime as ../lib/causal/libcausal.so. In a wheel, those two lie
# inside the Python package, where auditwheel can give them their libraries, and the rest under the environment's root.
if(POLICY CMP0177)
  cmake_policy(SET CMP0177 NEW)
endif()
set(root .)
if(SKBUILD)
  set(root ${SKBUILD_DATA_DIR})
endif()

install(TARGETS causal DESTINATION bin)
install(TARGETS causal_runtime causal_alloc DESTINATION lib/causal)

# Our coz.h has a folder of its own, so that it never replaces Coz's.
install(FILES libcausal/include/causal.h DESTINATION ${root}/include)
install(FILES libcausal/include/causal.h libcausal/include/coz.h DESTINATION ${root}/include/causal)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(causal-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/installed/causal-config.cmake ${PROJECT_BINARY_DIR}/causal-config-version.cmake
        DESTINATION ${root}/share/cmake/causal)
configure_file(cmake/installed/causal.pc.in causal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/causal.pc DESTINATION ${root}/share/pkgconfig)

install(FILES bindings/cli/installed/completion.bash DESTINATION ${root}/share/bash-completion/completions RENAME causal)
install(FILES bindings/cli/installed/completion.zsh DESTINATION ${root}/share/zsh/site-functions RENAME _causal)

add_custom_command(
  OUTPUT causal.1
  COMMAND ${CMAKE_COMMAND} -DCAUSAL=$<TARGET_FILE:causal> -DVERSION=${PROJECT_VERSION}
          -DTEMPLATE=${PROJECT_SOURCE_DIR}/bindings/cli/installed/causal.1.in -P ${CMAKE_CURRENT_LIST_DIR}/ManPage.cmake
  DEPENDS causal bindings/cli/installed/causal.1.in cmake/ManPage.cmake
  VERBATIM)
add_custom_target(man_page ALL DEPENDS causal.1)
install(FILES ${PROJECT_BINARY_DIR}/causal.1 DESTINATION ${root}/share/man/man1)
