causal_layer(USES report/findings LINKS Boost::json)
