# All of the client but main(), for the tests to link too.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(profhub_client STATIC ${sources})
target_link_libraries(profhub_client PUBLIC
  profhub_proto PkgConfig::CURL PkgConfig::ELF PkgConfig::HTTP_SERVER Threads::Threads m)
if(PROFHUB_TRACER)
  target_link_libraries(profhub_client PUBLIC ${ZYDIS_LIBRARY})
endif()
profhub_embed(profhub_client output/flame_graph.css output/flame_graph.js)

add_executable(profhub main.c)
target_link_libraries(profhub PRIVATE profhub_client)
