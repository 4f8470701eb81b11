causal_layer(USES libcausal/profile LINKS Boost::json)
