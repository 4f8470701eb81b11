find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)

causal_component(profile Boost::json ZLIB::ZLIB)
target_include_directories(causal_profile SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
