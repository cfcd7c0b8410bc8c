add_custom_command(OUTPUT route_table.h route_table.c
  COMMAND route-table ${CMAKE_CURRENT_SOURCE_DIR}/openapi.yaml route_table.h route_table.c
  DEPENDS route-table openapi.yaml VERBATIM)
add_custom_target(route_table DEPENDS route_table.h route_table.c)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profhub_proto STATIC ${sources} route_table.c)
add_dependencies(profhub_proto route_table)
target_include_directories(profhub_proto PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(profhub_proto PUBLIC profhub_common PkgConfig::PROTO_DEPS)
