# Everything that the build needs, with the oldest version that has the functions we call.
# scripts/packages.sh names the Debian packages.
include(CheckCSourceCompiles)

# RHEL 9's. The test suite "portability" keeps the programs from calling anything newer.
set(PROFHUB_OLDEST_GLIBC 2.34)

set(oldest_GNU 11)
set(oldest_Clang 14)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "profhub needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, or newer; "
    "${CMAKE_C_COMPILER} is version ${CMAKE_C_COMPILER_VERSION}")
endif()

string(REPLACE "." ", " glibc_numbers ${PROFHUB_OLDEST_GLIBC})
check_c_source_compiles("
  #include <features.h>
  _Static_assert(__GLIBC_PREREQ(${glibc_numbers}), \"too old\");
  int main(void) { return 0; }" HAVE_RECENT_GLIBC)
if(NOT HAVE_RECENT_GLIBC)
  message(FATAL_ERROR "profhub needs Linux with glibc ${PROFHUB_OLDEST_GLIBC} or newer")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

set(archive    libarchive>=3.3.3)      # zstd
set(criterion  criterion>=2.4)
set(curl       libcurl>=7.66)          # curl_multi_poll, CURLINFO_RETRY_AFTER
set(debuginfod libdebuginfod>=0.180)   # debuginfod_set_user_data
set(elfutils   libelf>=0.171 libdw>=0.171) # dwarf_get_units
set(gnutls     gnutls>=3.6.3)          # TLS 1.3
set(json       json-c>=0.14)           # json_object_new_uint64
set(microhttpd libmicrohttpd>=0.9.71)  # enum MHD_Result
set(nats       libnats>=3.4)           # natsSubscription_FetchRequest
set(nettle     nettle>=3.4)            # base16_encode_update writes to char
set(pcre2      libpcre2-8>=10.30)      # pcre2_pattern_convert, pcre2_set_heap_limit
set(protobuf   libprotobuf-c>=1.3)
set(seccomp    libseccomp>=2.5)        # knows the system calls of glibc 2.34
set(sqlite     sqlite3>=3.35)          # RETURNING
set(systemd    libsystemd>=209)        # sd_watchdog_enabled
set(uv         libuv>=1.26)            # uv_thread_create_ex
set(xxhash     libxxhash>=0.8)         # XXH3's results are final, and the store holds them
set(yaml       yaml-0.1>=0.2)
set(zlib       zlib>=1.2.9)            # crc32_z
set(zstd       libzstd>=1.4)           # ZSTD_CCtx_setParameter

# Settles an option that is ON, OFF or AUTO: afterwards the variable is 1 or 0.
function(settle_option option is_found part needs)
  string(TOUPPER "${${option}}" choice)
  set(${option} 0 PARENT_SCOPE)
  if(choice AND is_found)
    set(${option} 1 PARENT_SCOPE)
  elseif(choice STREQUAL AUTO)
    message(NOTICE "Building without ${part}, which needs ${needs}")
  elseif(choice)
    message(FATAL_ERROR "${option} is ${choice}, but ${part} needs ${needs}. "
      "Install that, or configure with -D${option}=OFF.")
  endif()
endfunction()

if(PROFHUB_FLEET)
  pkg_check_modules(NATS QUIET ${nats})
endif()
settle_option(PROFHUB_FLEET "${NATS_FOUND}" "the fleet" "${nats} (Debian: libnats-dev)")
if(NOT PROFHUB_FLEET)
  set(nats "")
endif()

if(PROFHUB_IR)
  find_program(LLVM_CONFIG llvm-config-22)
endif()
if(PROFHUB_IR AND LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_path(LLVM_C_INCLUDE_DIR llvm-c/IRReader.h PATHS ${llvm_prefix}/include NO_DEFAULT_PATH)
  if(LLVM_C_INCLUDE_DIR)
    find_library(LLVM_LIBRARY LLVM PATHS ${llvm_prefix}/lib NO_DEFAULT_PATH)
  endif()
endif()
settle_option(PROFHUB_IR "${LLVM_LIBRARY}" profhub-ir "LLVM 22's headers (Debian: llvm-22-dev)")

if(PROFHUB_TRACER AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # Version 4 brought the encoder.
  find_path(ZYDIS_INCLUDE_DIR Zydis/Encoder.h)
  if(ZYDIS_INCLUDE_DIR)
    find_library(ZYDIS_LIBRARY Zydis)
  endif()
endif()
settle_option(PROFHUB_TRACER "${ZYDIS_LIBRARY}" "the tracer of 'profhub collect'"
  "x86-64 and Zydis 4 (Debian: libzydis-dev)")

add_compile_definitions(PROFHUB_FLEET=${PROFHUB_FLEET} PROFHUB_TRACER=${PROFHUB_TRACER})

# Each line makes a target, such as PkgConfig::CORE_DEPS.
pkg_check_modules(CORE_DEPS REQUIRED IMPORTED_TARGET
  ${xxhash} ${nettle} ${zlib} ${protobuf} ${archive} ${pcre2})
pkg_check_modules(COMMON_DEPS REQUIRED IMPORTED_TARGET ${json} ${nettle})
pkg_check_modules(PROTO_DEPS REQUIRED IMPORTED_TARGET ${zstd})
pkg_check_modules(DAEMON_DEPS REQUIRED IMPORTED_TARGET
  ${uv} ${sqlite} ${yaml} ${microhttpd} ${gnutls} ${systemd} ${debuginfod} ${nats})
pkg_check_modules(CURL REQUIRED IMPORTED_TARGET ${curl})
pkg_check_modules(ELF REQUIRED IMPORTED_TARGET ${elfutils} ${zlib})
pkg_check_modules(SECCOMP REQUIRED IMPORTED_TARGET ${seccomp})
pkg_check_modules(HTTP_SERVER REQUIRED IMPORTED_TARGET ${microhttpd})
if(PROFHUB_TESTS)
  pkg_check_modules(TEST_DEPS REQUIRED IMPORTED_TARGET
    ${criterion} ${curl} ${sqlite} ${yaml} ${systemd} ${nats})
endif()

# These have no pkg-config module, and any version will do.
find_library(UNISTRING_LIBRARY unistring REQUIRED)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
