# scripts/check-aarch64 runs these: the first on this machine, and the second, which it cross-compiles, under QEMU.
add_executable(runtime_driver EXCLUDE_FROM_ALL runtime_driver.cpp)
target_link_libraries(runtime_driver PRIVATE libcausal_process)
target_compile_options(runtime_driver PRIVATE -O0)
