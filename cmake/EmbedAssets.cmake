# causal_embed_assets(TARGET) turns each assets/NAME of the current folder into a string literal:
#   constexpr std::string_view kStyle =
#   #include "assets/page.css.inc"
#       ;
function(causal_embed_assets target)
  file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} assets/*)
  foreach(asset IN LISTS assets)
    file(READ ${asset} text)
    file(CONFIGURE OUTPUT ${asset}.inc CONTENT "R\"asset(@text@)asset\"\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
  endforeach()
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
