pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET libelf libdw zlib)

file(GLOB sources CONFIGURE_DEPENDS *.c collect/*.c commands/*.c output/*.c push/*.c trace/*.c)
add_executable(profhub ${sources})
target_link_libraries(profhub PRIVATE profhub_proto PkgConfig::CURL PkgConfig::ELF m)
profhub_embed(profhub output/flame_graph.css output/flame_graph.js)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  find_library(ZYDIS_LIBRARY Zydis REQUIRED)
  target_link_libraries(profhub PRIVATE ${ZYDIS_LIBRARY})
endif()

pkg_check_modules(HTTP_SERVER REQUIRED IMPORTED_TARGET libmicrohttpd)
find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS gateway/*.c)
target_sources(profhub PRIVATE ${sources})
target_link_libraries(profhub PRIVATE PkgConfig::HTTP_SERVER Threads::Threads)
