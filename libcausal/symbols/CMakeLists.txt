causal_component(symbols causal_profile)
target_link_libraries(causal_symbols PRIVATE PkgConfig::LIBDW PkgConfig::LIBELFIN PkgConfig::CAPSTONE Iberty::demangle)
