pkg_check_modules(PROTO_DEPS REQUIRED IMPORTED_TARGET libzstd)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profhub_proto STATIC ${sources})
target_link_libraries(profhub_proto PUBLIC profhub_common PkgConfig::PROTO_DEPS)
