# USES libcausal/include libcausal/speedup libcausal/unwind libcausal/languages/java/inside libcausal/languages/javascript/inside
# These libraries run inside the program, so they take none of the common settings and need nothing but libc.
function(causal_preloaded name file_name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(
    ${name} PRIVATE -O2 -fvisibility=hidden -fno-rtti -fno-exceptions -fno-threadsafe-statics -fno-stack-protector -fomit-frame-pointer
                    -fasynchronous-unwind-tables -ftls-model=initial-exec -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  # Lazy binding would run the loader inside our signal handler.
  target_link_options(${name} PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
                      -Wl,-z,now,-z,defs,-z,nodelete,--as-needed)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file_name} LIBRARY_OUTPUT_DIRECTORY ${CAUSAL_RUNTIME_FOLDER}
                                           UNITY_BUILD OFF)
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../unwind/*.cpp ../languages/python/names/*.cpp)
file(GLOB_RECURSE language_sources CONFIGURE_DEPENDS ../languages/*/inside/*.cpp)
list(APPEND sources ${language_sources})
list(FILTER sources EXCLUDE REGEX "allocations/(allocator|operators).cpp$")
causal_preloaded(causal_runtime causal ${sources})

causal_preloaded(causal_alloc causal-alloc allocations/allocator.cpp allocations/operators.cpp wrappers/wrapper.cpp)
add_dependencies(causal_runtime causal_alloc)
