# USES commands
add_executable(write_types write_types.cpp)
target_link_libraries(write_types PRIVATE commands)
add_custom_command(OUTPUT _types.py COMMAND write_types > _types.py DEPENDS write_types)
add_custom_target(python_types ALL DEPENDS _types.py)
