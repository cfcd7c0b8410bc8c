# Run by cpack. dpkg-shlibdeps does not see the libraries that profhub loads at their first call, so
# the client's package depends on the versions that it was built with.
set(needs "")
foreach(library IN LISTS CPACK_PROFHUB_LOADED_LIBRARIES)
  file(REAL_PATH "${library}" file)
  # dpkg may know /usr/lib as /lib.
  string(REGEX REPLACE "^/usr/" "*/" pattern "${file}")
  execute_process(COMMAND dpkg-query --search "${pattern}"
    OUTPUT_VARIABLE owner COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ": .*" "" owner "${owner}")
  execute_process(
    COMMAND dpkg-query --show [[--showformat=${Package} (>= ${source:Upstream-Version})]] "${owner}"
    OUTPUT_VARIABLE need COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND needs "${need}")
endforeach()
list(JOIN needs ", " CPACK_DEBIAN_CLIENT_PACKAGE_DEPENDS)
