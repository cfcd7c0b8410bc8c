pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)

file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c output/*.c push/*.c)
add_executable(profhub ${sources})
target_link_libraries(profhub PRIVATE profhub_proto PkgConfig::CURL m)

add_subdirectory(ir)
