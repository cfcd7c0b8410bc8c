# These see only the library's public headers, which shows that its users can give the same answers.
set(on_public_headers api/exporter.c api/routes/export.c)
add_library(profhubd_answers OBJECT ${on_public_headers})
target_include_directories(profhubd_answers PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/proto ${PROJECT_BINARY_DIR}/answers)
target_link_libraries(profhubd_answers PRIVATE libprofhub PkgConfig::COMMON_DEPS)
add_dependencies(profhubd_answers route_table)

# All of the daemon but main(), so that tests can link its parts.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources main.c allocator.c ${on_public_headers})
if(NOT PROFHUB_FLEET)
  list(FILTER sources EXCLUDE REGEX "^fleet/")
endif()
add_library(profhub_daemon STATIC ${sources} $<TARGET_OBJECTS:profhubd_answers>)
target_link_libraries(profhub_daemon PUBLIC profhub_answers PkgConfig::DAEMON_DEPS Threads::Threads)

profhub_embed(profhub_daemon store/format_2.sql)

add_executable(profhubd main.c allocator.c)
target_link_libraries(profhubd PRIVATE profhub_daemon)
foreach(function malloc calloc reallocarray strdup strndup free)
  target_link_options(profhubd PRIVATE LINKER:--wrap=${function})
endforeach()

file(GLOB web_files CONFIGURE_DEPENDS ../web/*.html ../web/*.css ../web/*.js ../web/*.svg)
profhub_embed(profhub_daemon ${web_files})
set(rows "")
foreach(file IN LISTS web_files)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ph_embedded_${name} symbol)
  string(APPEND rows "WEB_FILE(\"${name}\", ${symbol})\n")
endforeach()
file(CONFIGURE OUTPUT web_files.inc CONTENT "${rows}")
target_include_directories(profhub_daemon PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
