causal_component(experiments causal_profile)
target_link_libraries(causal_experiments PRIVATE Boost::headers Eigen3::Eigen)
