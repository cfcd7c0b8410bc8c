pkg_check_modules(DAEMON_DEPS REQUIRED IMPORTED_TARGET libuv sqlite3 yaml-0.1 libmicrohttpd
  gnutls libsystemd libnats)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(profhubd ${sources})
target_link_libraries(profhubd PRIVATE
  profhub_proto PkgConfig::DAEMON_DEPS Threads::Threads)

file(GLOB web_files CONFIGURE_DEPENDS ../web/*.html ../web/*.css ../web/*.js ../web/*.svg)
profhub_embed(profhubd ${web_files})
set(rows "")
foreach(file IN LISTS web_files)
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ph_embedded_${name} symbol)
  string(APPEND rows "WEB_FILE(\"${name}\", ${symbol})\n")
endforeach()
file(CONFIGURE OUTPUT web_files.inc CONTENT "${rows}")
target_include_directories(profhubd PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
