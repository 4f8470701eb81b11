include(${PROJECT_SOURCE_DIR}/cmake/EmbedAssets.cmake)

causal_component(report causal_profile Boost::json)
if(TARGET causal_experiments)
  target_link_libraries(causal_report PUBLIC causal_experiments)
endif()
causal_embed_assets(causal_report)
