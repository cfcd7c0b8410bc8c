# Writes profhub.yaml and docs/reference/settings.md for ./dev docs. It is not installed.
# The table needs only these two folders of the daemon.
file(GLOB sources CONFIGURE_DEPENDS ../daemon/config/*.c ../daemon/runtime/*.c)
add_library(settings_table STATIC EXCLUDE_FROM_ALL ${sources})
target_link_libraries(settings_table PUBLIC profhub_proto PkgConfig::DAEMON_DEPS Threads::Threads)

add_executable(describe_settings EXCLUDE_FROM_ALL describe_settings.c)
target_link_libraries(describe_settings PRIVATE settings_table)
set_target_properties(describe_settings PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
