# causal::causal gives causal.h, and causal::coz gives coz.h too. Neither links anything of ours.
if(NOT TARGET causal::causal)
  get_filename_component(causal_INCLUDE_DIR "${CMAKE_CURRENT_LIST_DIR}/../../../include" ABSOLUTE)
  add_library(causal::causal INTERFACE IMPORTED)
  set_target_properties(causal::causal PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${causal_INCLUDE_DIR}")
  add_library(causal::coz INTERFACE IMPORTED)
  set_target_properties(causal::coz PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${causal_INCLUDE_DIR}/causal")
endif()
