# routes/ID.c defines ID_answer.
file(GLOB routes CONFIGURE_DEPENDS routes/*.c)
list(TRANSFORM routes REPLACE "^.*/([^/]*)[.]c$" "X(\\1)")
list(JOIN routes " " each)
file(CONFIGURE OUTPUT answer_list.h CONTENT "#define PH_EACH_ANSWER(X) @each@\n" @ONLY)

# These see only the library's public headers, which shows that its users can give the same answers.
set(on_public_headers export_options.c query.c transform_options.c routes/graph.c routes/head.c
  routes/hot.c routes/inline.c routes/summary.c)
add_library(profhub_public_answers OBJECT ${on_public_headers})
target_include_directories(profhub_public_answers PRIVATE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/proto ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(profhub_public_answers PRIVATE libprofhub PkgConfig::COMMON_DEPS)
add_dependencies(profhub_public_answers route_table)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(REMOVE_ITEM sources ${on_public_headers})
add_library(profhub_answers STATIC ${sources} $<TARGET_OBJECTS:profhub_public_answers>)
target_link_libraries(profhub_answers PUBLIC profhub_proto)
target_include_directories(profhub_answers PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
