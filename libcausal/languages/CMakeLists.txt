file(GLOB languages CONFIGURE_DEPENDS */CMakeLists.txt */inside/CMakeLists.txt)
list(TRANSFORM languages REPLACE /CMakeLists.txt "")
foreach(folder ${languages})
  add_subdirectory(${folder})
endforeach()
causal_layer(USES libcausal/languages/go libcausal/languages/java libcausal/languages/javascript
                  libcausal/languages/python)
