pkg_check_modules(YAML REQUIRED IMPORTED_TARGET yaml-0.1)

add_executable(route-table main.c document.c)
target_include_directories(route-table PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(route-table PRIVATE PkgConfig::YAML)
# It runs during the build, where a sanitizer has nothing to find and may not start.
target_compile_options(route-table PRIVATE -fno-sanitize=all)
target_link_options(route-table PRIVATE -fno-sanitize=all)
set_target_properties(route-table PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# For ./dev docs. It is not installed.
add_executable(describe_routes EXCLUDE_FROM_ALL describe_routes.c document.c)
target_include_directories(describe_routes PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(describe_routes PRIVATE PkgConfig::YAML)
set_target_properties(describe_routes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
