# What `cmake --install` and the packages hold. docs/operations/installing.md is the manual.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME main)
add_custom_target(manuals ALL)

# Makes PAGE, such as profhub.1, from SOURCE, which is a program's target or a file.
function(install_manual page summary source component)
  set(output "${PROJECT_BINARY_DIR}/${page}")
  set(script "${PROJECT_SOURCE_DIR}/scripts/manual.sh")
  set(input "${source}")
  if(TARGET "${source}")
    set(input "$<TARGET_FILE:${source}>")
  endif()
  add_custom_command(OUTPUT "${output}.gz"
    COMMAND bash "${script}" "${output}" "${summary}" ${PROJECT_VERSION} "${input}"
    DEPENDS "${script}" "${source}"
    VERBATIM)
  add_custom_target(manual_${page} DEPENDS "${output}.gz")
  add_dependencies(manuals manual_${page})
  string(REGEX MATCH ".$" section ${page})
  install(FILES "${output}.gz" DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section}
    COMPONENT ${component})
endfunction()

install(TARGETS profhub COMPONENT client)
install(TARGETS profhubd profhub-convert)
install_manual(profhub.1 "push, query and export sample profiles" profhub client)
install_manual(profhubd.8 "daemon that merges and serves sample profiles" profhubd main)
install_manual(profhub.yaml.5 "settings of profhubd" "${PROJECT_SOURCE_DIR}/config/profhub.yaml" main)
install(FILES scripts/completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME profhub COMPONENT client)
install(FILES scripts/completion.bash
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME profhubd)

# A package of its own, so that only its users need LLVM.
if(TARGET profhub-ir)
  install(TARGETS profhub-ir COMPONENT ir)
  install_manual(profhub-ir.1 "read control-flow graphs from LLVM IR" profhub-ir ir)
endif()

install(TARGETS libprofhub EXPORT Profhub INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY lib/include/profhub "${PROJECT_BINARY_DIR}/lib/include/profhub" TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Profhub)
install(EXPORT Profhub NAMESPACE Profhub:: FILE ProfhubTargets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ProfhubConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/ProfhubConfig.cmake cmake/ProfhubFetch.cmake
  "${PROJECT_BINARY_DIR}/ProfhubConfigVersion.cmake" DESTINATION ${package_folder})

file(RELATIVE_PATH pkgconfig_to_headers
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/profhub.pc.in profhub.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/profhub.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME profhub.conf)
foreach(component client main)
  install(CODE "
    set(PROFHUB_COMPONENT ${component})
    set(PROFHUB_SOURCE_DIR [[${PROJECT_SOURCE_DIR}]])
    set(PROFHUB_BINDIR [[${CMAKE_INSTALL_BINDIR}]])
    set(PROFHUB_SYSCONFDIR [[${CMAKE_INSTALL_SYSCONFDIR}]])" COMPONENT ${component})
  install(SCRIPT cmake/InstallSystemFiles.cmake COMPONENT ${component})
endforeach()

# Laid out as in the sources, so that the links between the pages hold.
install(FILES README.md CHANGELOG.md CONTRIBUTING.md SECURITY.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN ".*" EXCLUDE)
install(FILES config/profhub.yaml config/nats-server.conf
  DESTINATION ${CMAKE_INSTALL_DOCDIR}/config)
install(FILES proto/openapi.yaml DESTINATION ${CMAKE_INSTALL_DOCDIR}/proto)
