# profhub_fetch_profile(TARGET PROFILE name [SOCKET path]
#                       [SNAPSHOT sha256 | [IF_SIMILARITY_BELOW x] [OPTIONS export-option...]])
#
# Compiles TARGET with a profile that is fetched at the start of each build. docs/builds.md is the
# manual. The build runs this same file as a script, to do the fetching.

cmake_policy(VERSION 3.22)

function(profhub_fetch_profile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PROFILE;SNAPSHOT;IF_SIMILARITY_BELOW;SOCKET" OPTIONS)
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "profhub_fetch_profile: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "profhub_fetch_profile: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED arg_PROFILE)
    message(FATAL_ERROR "profhub_fetch_profile: PROFILE is missing")
  elseif(DEFINED arg_SNAPSHOT AND (DEFINED arg_OPTIONS OR DEFINED arg_IF_SIMILARITY_BELOW))
    message(FATAL_ERROR
      "profhub_fetch_profile: a SNAPSHOT is fixed, and takes no OPTIONS or IF_SIMILARITY_BELOW")
  elseif(NOT "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_ID}" MATCHES "Clang")
    message(FATAL_ERROR "profhub_fetch_profile: the compiler must be clang")
  endif()
  find_program(PROFHUB_EXECUTABLE profhub REQUIRED)

  if(DEFINED arg_SNAPSHOT)
    set(request snapshot get ${arg_PROFILE} ${arg_SNAPSHOT})
  else()
    set(request export ${arg_PROFILE} ${arg_OPTIONS})
  endif()
  # Each request has its own last answer, so that one never stands in for another.
  string(SHA1 key "${request}")
  if(DEFINED arg_IF_SIMILARITY_BELOW)
    list(APPEND request --if-similarity-below ${arg_IF_SIMILARITY_BELOW})
  endif()
  if(DEFINED arg_SOCKET)
    list(APPEND request --socket ${arg_SOCKET})
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}.profhub")
  set(profile "${folder}/profile.afdo")
  add_custom_target(${target}_profhub_fetch
    COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=${PROFHUB_EXECUTABLE}" "-DREQUEST=${request}"
            "-DFETCHED=${folder}/${key}.fetched" "-DPROFILE=${profile}"
            -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
    BYPRODUCTS "${profile}"
    COMMENT "Fetching the profile of ${target}"
    VERBATIM)
  add_dependencies(${target} ${target}_profhub_fetch)

  # The entry in clang's dependency files reaches sources that are added later, and no other target
  # that shares them. OBJECT_DEPENDS would do neither.
  set(in_clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
  target_compile_options(${target} PRIVATE
    "$<${in_clang}:-fprofile-sample-use=${profile}>"
    "$<${in_clang}:SHELL:-Xclang \"-fdepfile-entry=${profile}\">")
  # With link-time optimisation the linker reads it too.
  target_link_options(${target} PRIVATE "-fprofile-sample-use=${profile}")
endfunction()

if(NOT CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  return()
endif()

cmake_path(GET FETCHED PARENT_PATH folder)
file(MAKE_DIRECTORY "${folder}")
set(status 0)
if(NOT REQUEST MATCHES "^snapshot;" OR NOT EXISTS "${FETCHED}")
  execute_process(COMMAND "${PROGRAM}" ${REQUEST} -o "${FETCHED}" RESULT_VARIABLE status)
endif()

# Status 1 is a daemon that is down or has nothing to give. Anything else is a mistake in the build.
if(NOT status MATCHES "^[01]$")
  message(FATAL_ERROR "profhub: cannot fetch the profile: ${PROGRAM} ended with: ${status}")
elseif(NOT EXISTS "${FETCHED}")
  message(FATAL_ERROR "profhub: cannot fetch the profile, and there is no earlier one")
elseif(status EQUAL 1)
  message(NOTICE "profhub: cannot fetch the profile; keeping the last one")
endif()
file(COPY_FILE "${FETCHED}" "${PROFILE}" ONLY_IF_DIFFERENT)
