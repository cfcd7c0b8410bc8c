find_library(IBERTY_LIBRARY iberty REQUIRED)
pkg_check_modules(PROTO_DEPS REQUIRED IMPORTED_TARGET json-c nettle libzstd)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profhub_proto STATIC ${sources})
target_include_directories(profhub_proto PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(profhub_proto PUBLIC profhub_core PkgConfig::PROTO_DEPS PRIVATE ${IBERTY_LIBRARY})
