# profhub_fetch_profile(TARGET PROFILE name [SOCKET path] [REQUIRED]
#   [SNAPSHOT sha256 | [SOURCE dir] [IF_SIMILARITY_BELOW x] [OPTIONS export-option...]])
#
# Compiles TARGET for sampling, and with a profile that is fetched at the start of each build.
# docs/guides/cmake-and-make.md is the manual. The build runs this file as a script, to fetch.

cmake_policy(VERSION 3.22)

# Lets the target be sampled, with the same names and lines wherever it is built.
function(_profhub_add_sampling_flags target in_clang)
  if(NOT DEFINED PROFHUB_SAMPLING_FLAGS)
    set(PROFHUB_SAMPLING_FLAGS -fdebug-info-for-profiling -funique-internal-linkage-names
        "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=.")
    if(NOT CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR)
      list(APPEND PROFHUB_SAMPLING_FLAGS "-ffile-prefix-map=${CMAKE_BINARY_DIR}=./build")
    endif()
  endif()
  foreach(flag IN LISTS PROFHUB_SAMPLING_FLAGS)
    target_compile_options(${target} PRIVATE "$<${in_clang}:${flag}>")
  endforeach()

  # Clang obeys the last -g option, so this one must not follow one that asks for more.
  set(debug_flag " -g([1-3]|gdb[1-3]?|dwarf[-0-9]*)? ")
  foreach(language C CXX)
    set(has_debug_info 0)
    if(" ${CMAKE_${language}_FLAGS} " MATCHES "${debug_flag}")
      continue()
    endif()
    foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
      string(TOUPPER "${config}" config)
      if(" ${CMAKE_${language}_FLAGS_${config}} " MATCHES "${debug_flag}")
        string(APPEND has_debug_info ",$<CONFIG:${config}>")
      endif()
    endforeach()
    set(needs_lines "$<COMPILE_LANG_AND_ID:${language},Clang>,$<NOT:$<OR:${has_debug_info}>>")
    target_compile_options(${target} BEFORE PRIVATE "$<$<AND:${needs_lines}>:-gline-tables-only>")
  endforeach()
  target_link_options(${target} BEFORE PRIVATE LINKER:--build-id)
endfunction()

function(profhub_fetch_profile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg
    REQUIRED "PROFILE;SNAPSHOT;IF_SIMILARITY_BELOW;SOCKET;SOURCE" OPTIONS)
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES OPTIONS)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "profhub_fetch_profile: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "profhub_fetch_profile: no value for ${arg_KEYWORDS_MISSING_VALUES}")
  elseif(NOT DEFINED arg_PROFILE)
    message(FATAL_ERROR "profhub_fetch_profile: PROFILE is missing")
  elseif(DEFINED arg_SNAPSHOT AND
         (DEFINED arg_OPTIONS OR DEFINED arg_IF_SIMILARITY_BELOW OR DEFINED arg_SOURCE))
    message(FATAL_ERROR "profhub_fetch_profile: a SNAPSHOT is fixed, and takes no OPTIONS, SOURCE "
                        "or IF_SIMILARITY_BELOW")
  elseif(NOT "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_ID}" MATCHES "Clang")
    message(FATAL_ERROR "profhub_fetch_profile: the compiler must be clang")
  endif()
  find_program(PROFHUB_EXECUTABLE profhub REQUIRED)

  if(DEFINED arg_SNAPSHOT)
    set(request snapshot get ${arg_PROFILE} ${arg_SNAPSHOT})
    set(arg_REQUIRED TRUE)
  else()
    set(request export ${arg_PROFILE} ${arg_OPTIONS})
  endif()
  # Each request has its own last answer, so that one never stands in for another.
  string(SHA1 key "${request}")
  if(NOT DEFINED arg_SNAPSHOT AND NOT arg_OPTIONS MATCHES "(^|;)--source($|[;=])")
    if(NOT DEFINED arg_SOURCE)
      set(arg_SOURCE "${CMAKE_SOURCE_DIR}")
    endif()
    cmake_path(ABSOLUTE_PATH arg_SOURCE BASE_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    list(APPEND request --source "${arg_SOURCE}" --allow-unmapped)
  endif()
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
            "-DFETCHED=${folder}/${key}.fetched" "-DPROFILE=${profile}" "-DREQUIRED=${arg_REQUIRED}"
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
  _profhub_add_sampling_flags(${target} "${in_clang}")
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
elseif(NOT EXISTS "${FETCHED}" AND REQUIRED)
  message(FATAL_ERROR "profhub: cannot fetch the profile, and there is no earlier one")
elseif(NOT EXISTS "${FETCHED}")
  message(WARNING "profhub: there is no profile yet; building without one")
  # The flags are already fixed, and clang refuses an empty file.
  set(FETCHED "${folder}/none.txt")
  file(WRITE "${FETCHED}" "profhub_no_profile:0:0\n 0: 0\n")
elseif(status EQUAL 1)
  message(NOTICE "profhub: cannot fetch the profile; keeping the last one")
endif()
file(COPY_FILE "${FETCHED}" "${PROFILE}" ONLY_IF_DIFFERENT)
