file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(profhub_common STATIC ${sources})
target_include_directories(profhub_common PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(profhub_common PUBLIC profhub_core PkgConfig::COMMON_DEPS)
