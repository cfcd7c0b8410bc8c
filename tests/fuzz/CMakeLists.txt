file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/make_seeds.c$")
add_executable(fuzz EXCLUDE_FROM_ALL ${sources})
add_executable(make_seeds EXCLUDE_FROM_ALL make_seeds.c checks.c)

target_link_libraries(fuzz PRIVATE profhub_client)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(make_seeds PRIVATE profhub_proto)
