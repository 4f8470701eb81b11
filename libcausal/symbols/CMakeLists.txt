causal_layer(USES libcausal/protocol libcausal/profile LINKS PkgConfig::LIBDW PkgConfig::LIBELFIN PkgConfig::CAPSTONE Iberty::demangle)
