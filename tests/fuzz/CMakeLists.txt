file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/make_seeds.c$")
set(client_sources
  collect/binary.c collect/events.c collect/mappings.c collect/samples.c collect/script.c
  debug_file.c debug_info.c elf_file.c output/units.c)
list(TRANSFORM client_sources PREPEND ../../cli/)
add_executable(fuzz EXCLUDE_FROM_ALL ${sources} ${client_sources})
add_executable(make_seeds EXCLUDE_FROM_ALL make_seeds.c checks.c)

target_link_libraries(fuzz PRIVATE profhub_proto PkgConfig::ELF)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(make_seeds PRIVATE profhub_proto)
