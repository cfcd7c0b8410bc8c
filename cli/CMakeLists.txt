file(GLOB sources CONFIGURE_DEPENDS *.c collect/*.c commands/*.c output/*.c push/*.c trace/*.c)
add_executable(profhub ${sources})
target_link_libraries(profhub PRIVATE profhub_proto PkgConfig::CURL PkgConfig::ELF m)
profhub_embed(profhub output/flame_graph.css output/flame_graph.js)

if(PROFHUB_TRACER)
  target_link_libraries(profhub PRIVATE ${ZYDIS_LIBRARY})
endif()

file(GLOB sources CONFIGURE_DEPENDS gateway/*.c)
target_sources(profhub PRIVATE ${sources})
target_link_libraries(profhub PRIVATE PkgConfig::HTTP_SERVER Threads::Threads)
