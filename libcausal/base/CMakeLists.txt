causal_layer(LINKS Boost::headers)
