pkg_check_modules(DAEMON_DEPS REQUIRED IMPORTED_TARGET libuv sqlite3 yaml-0.1 libmicrohttpd
  libsystemd libnats)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(profhubd ${sources})
target_link_libraries(profhubd PRIVATE
  profhub_proto PkgConfig::DAEMON_DEPS Threads::Threads)
