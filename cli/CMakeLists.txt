pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(profhub ${sources})
target_link_libraries(profhub PRIVATE profhub_proto PkgConfig::CURL)
