causal_component(formats causal_profile Boost::json)
