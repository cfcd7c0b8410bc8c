pkg_check_modules(CORE_DEPS REQUIRED IMPORTED_TARGET libxxhash libmd zlib)
find_library(UNISTRING_LIBRARY unistring REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(profhub_objects OBJECT ${sources})
set_target_properties(profhub_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden)
target_include_directories(profhub_objects PUBLIC include .)
target_link_libraries(profhub_objects PUBLIC PkgConfig::CORE_DEPS ${UNISTRING_LIBRARY})

# What users link: it exports the functions of include/profhub and nothing else.
add_library(libprofhub SHARED)
set_target_properties(libprofhub PROPERTIES
  OUTPUT_NAME profhub
  EXPORT_NAME profhub
  VERSION ${PROJECT_VERSION}
  SOVERSION 0)
target_include_directories(libprofhub INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(libprofhub PRIVATE profhub_objects)

# The same objects for our own programs, which also use the model's unpromised insides.
add_library(profhub_core STATIC)
target_link_libraries(profhub_core PUBLIC profhub_objects)
