causal_layer(USES libcausal/profile LINKS Eigen3::Eigen)
