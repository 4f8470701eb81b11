causal_layer(USES libcausal/base LINKS ZLIB::ZLIB)
target_include_directories(libcausal_profile SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
