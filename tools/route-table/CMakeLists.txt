pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_executable(route-table main.c document.c)
target_include_directories(route-table PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(route-table PRIVATE PkgConfig::YAML)
# It runs during the build, where a sanitizer has nothing to find and may not start.
target_compile_options(route-table PRIVATE -fno-sanitize=all)
target_link_options(route-table PRIVATE -fno-sanitize=all)
set_target_properties(route-table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
