set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(generate_pprof ${PROTOC_C} --proto_path=${CMAKE_CURRENT_SOURCE_DIR}/formats/pprof
                   --c_out=${generated} pprof.proto)
add_custom_command(OUTPUT ${generated}/pprof.pb-c.c ${generated}/pprof.pb-c.h
  COMMAND ${generate_pprof} DEPENDS formats/pprof/pprof.proto VERBATIM)
set_source_files_properties(${generated}/pprof.pb-c.c PROPERTIES COMPILE_OPTIONS -w)
# Also now, for clang-tidy, which runs without a build.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/pprof/pprof.proto)
if(${CMAKE_CURRENT_SOURCE_DIR}/formats/pprof/pprof.proto IS_NEWER_THAN ${generated}/pprof.pb-c.h)
  file(MAKE_DIRECTORY ${generated})
  execute_process(COMMAND ${generate_pprof} COMMAND_ERROR_IS_FATAL ANY)
endif()

set(generated_include ${CMAKE_CURRENT_BINARY_DIR}/include)
configure_file(version.h.in ${generated_include}/profhub/version.h @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(profhub_objects OBJECT ${sources} ${generated}/pprof.pb-c.c)
set_target_properties(profhub_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
target_include_directories(profhub_objects PUBLIC include ${generated_include} .)
target_include_directories(profhub_objects SYSTEM PRIVATE ${generated})
target_link_libraries(profhub_objects PUBLIC PkgConfig::CORE_DEPS ${UNISTRING_LIBRARY}
  ${IBERTY_LIBRARY} Threads::Threads)

# What users link: it exports the functions of include/profhub and nothing else.
add_library(libprofhub SHARED)
set_target_properties(libprofhub PROPERTIES
  OUTPUT_NAME profhub
  EXPORT_NAME profhub
  VERSION ${PROJECT_VERSION}
  SOVERSION 0
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/libprofhub.map)
target_include_directories(libprofhub INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${generated_include}>)
target_link_libraries(libprofhub PRIVATE profhub_objects)
target_link_options(libprofhub PRIVATE LINKER:--exclude-libs,ALL
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/libprofhub.map)

# The same objects for our own programs, which also use the model's unpromised insides.
add_library(profhub_core STATIC)
target_link_libraries(profhub_core PUBLIC profhub_objects)
