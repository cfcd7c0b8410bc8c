# These see only the library's public headers, which shows that its users can give the same answers.
set(on_public_headers export_options.c transform_options.c)
add_library(profhub_public_answers OBJECT ${on_public_headers})
target_include_directories(profhub_public_answers PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/proto)
target_link_libraries(profhub_public_answers PRIVATE libprofhub PkgConfig::COMMON_DEPS)
add_dependencies(profhub_public_answers route_table)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${on_public_headers})
add_library(profhub_answers STATIC ${sources} $<TARGET_OBJECTS:profhub_public_answers>)
target_link_libraries(profhub_answers PUBLIC profhub_proto)
