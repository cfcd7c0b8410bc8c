cmake_minimum_required(VERSION 3.22)
project(candidates LANGUAGES C)

find_package(Profhub 0.1 REQUIRED)
add_executable(candidates candidates.c)
target_link_libraries(candidates PRIVATE Profhub::profhub)
