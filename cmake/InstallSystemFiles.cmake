# Installs the units and the system's settings. It runs at install time, because they hold absolute
# paths and only then is the prefix known.
cmake_policy(VERSION 3.22)

# With the prefix /, CMake's install script leaves the variable empty.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
foreach(folder BINDIR SYSCONFDIR)
  cmake_path(ABSOLUTE_PATH PROFHUB_${folder} BASE_DIRECTORY "${prefix}"
    OUTPUT_VARIABLE CMAKE_INSTALL_FULL_${folder})
endforeach()
if(CMAKE_INSTALL_FULL_SYSCONFDIR STREQUAL "/usr/etc")
  set(CMAKE_INSTALL_FULL_SYSCONFDIR /etc)
endif()

macro(install_configured source destination)
  message(STATUS "Installing: $ENV{DESTDIR}${destination}")
  configure_file("${source}" "$ENV{DESTDIR}${destination}" @ONLY NO_SOURCE_PERMISSIONS)
endmacro()

set(units_of_client "profhub-collect@.*")
set(units_of_main "profhub.*")
file(GLOB units "${PROFHUB_SOURCE_DIR}/systemd/${units_of_${PROFHUB_COMPONENT}}")
foreach(unit IN LISTS units)
  cmake_path(GET unit FILENAME name)
  string(REGEX REPLACE "\\.in$" "" name "${name}")
  install_configured("${unit}" "${prefix}/lib/systemd/system/${name}")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${prefix}/lib/systemd/system/${name}")
endforeach()

if(PROFHUB_COMPONENT STREQUAL client)
  return()
endif()

# The settings are the operator's: never replaced, and not in the manifest of what to remove.
set(settings "${CMAKE_INSTALL_FULL_SYSCONFDIR}/profhub/profhub.yaml")
if(EXISTS "$ENV{DESTDIR}${settings}")
  message(STATUS "Keeping: $ENV{DESTDIR}${settings}")
else()
  install_configured("${PROFHUB_SOURCE_DIR}/config/system.yaml" "${settings}")
endif()
