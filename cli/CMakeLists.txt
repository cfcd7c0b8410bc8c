# All of the client but main(), for the tests to link too.
file(GLOB sources CONFIGURE_DEPENDS */*.c)
list(FILTER sources EXCLUDE REGEX "/(converter|loader|reference)/[^/]*$")
add_library(profhub_client STATIC ${sources})
target_link_libraries(profhub_client PUBLIC
  profhub_answers PkgConfig::CURL PkgConfig::ELF PkgConfig::HTTP_SERVER ${HTTP_PARSER_LIBRARY}
  Threads::Threads m)
if(PROFHUB_TRACER)
  target_link_libraries(profhub_client PUBLIC ${ZYDIS_LIBRARY})
endif()
profhub_embed(profhub_client ../web/theme.css ../web/flame_graph.css ../web/flame_graph.js
  output/flame_file.js)

# commands/NAME.c defines ph_NAME_command.
file(GLOB commands CONFIGURE_DEPENDS commands/*.c)
list(TRANSFORM commands REPLACE "^.*/([^/]*)[.]c$" "ph_\\1_command")
list(JOIN commands ", " names)
list(JOIN commands ", &" addresses)
file(CONFIGURE OUTPUT command_list.h CONTENT [[
#pragma once
#include "cli/args/command.h"
extern const ph_command @names@;
#define PH_COMMANDS &@addresses@
]] @ONLY)
target_include_directories(profhub_client PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

add_executable(profhub main.c loader/loader.c)
target_link_libraries(profhub PRIVATE profhub_client)
target_link_options(profhub PRIVATE LINKER:--as-needed)

# profhub loads libLIBRARY at its first call, by way of loader/SOURCE.
function(load_on_first_call library source)
  set(file ${CORE_DEPS_LINK_LIBRARIES} ${PROTO_DEPS_LINK_LIBRARIES} ${CURL_LINK_LIBRARIES}
    ${ELF_LINK_LIBRARIES} ${HTTP_SERVER_LINK_LIBRARIES} ${ZYDIS_LIBRARY})
  list(FILTER file INCLUDE REGEX "/lib${library}[.]so$")
  # A static library needs no loading.
  if(NOT file)
    return()
  endif()
  list(GET file 0 file)
  execute_process(COMMAND ${CMAKE_OBJDUMP} -p ${file}
    OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ".*SONAME +([^\n]+).*" "\\1" soname "${headers}")
  target_sources(profhub PRIVATE loader/${source})
  set_source_files_properties(loader/${source} PROPERTIES COMPILE_DEFINITIONS SONAME="${soname}")
  set_property(TARGET profhub APPEND PROPERTY LOADED_LIBRARIES ${file})
endfunction()

foreach(library archive curl dw elf microhttpd z zstd)
  load_on_first_call(${library} ${library}.c)
endforeach()
load_on_first_call(pcre2-8 pcre2.c)
load_on_first_call(protobuf-c protobuf_c.c)
if(PROFHUB_TRACER)
  load_on_first_call(Zydis zydis.c)
endif()

# The daemon runs this one, and looks for it in its own directory.
file(GLOB sources CONFIGURE_DEPENDS converter/*.c)
add_executable(profhub-convert ${sources})
target_link_libraries(profhub-convert PRIVATE profhub_client PkgConfig::SECCOMP)
target_link_options(profhub-convert PRIVATE LINKER:--as-needed)
add_dependencies(profhubd profhub-convert)

# For ./dev docs. It is not installed.
add_executable(describe_commands EXCLUDE_FROM_ALL reference/describe_commands.c)
target_link_libraries(describe_commands PRIVATE profhub_client)
set_target_properties(describe_commands PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
