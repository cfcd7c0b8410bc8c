find_program(LLVM_CONFIG llvm-config-22)
if(LLVM_CONFIG)
  execute_process(COMMAND ${LLVM_CONFIG} --prefix
    OUTPUT_VARIABLE llvm_prefix OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_path(LLVM_C_INCLUDE_DIR llvm-c/IRReader.h PATHS ${llvm_prefix}/include NO_DEFAULT_PATH)
  find_library(LLVM_LIBRARY LLVM PATHS ${llvm_prefix}/lib NO_DEFAULT_PATH)
endif()
if(NOT LLVM_C_INCLUDE_DIR OR NOT LLVM_LIBRARY)
  message(NOTICE "LLVM 22's headers are missing, so profhub-ir is not built (Debian: llvm-22-dev)")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(profhub-ir ${sources})
target_include_directories(profhub-ir SYSTEM PRIVATE ${LLVM_C_INCLUDE_DIR})
target_link_libraries(profhub-ir PRIVATE profhub_common ${LLVM_LIBRARY})

# Once installed, it needs a search path only for an LLVM outside the system's folders.
file(REAL_PATH ${LLVM_LIBRARY} llvm_file)
cmake_path(GET llvm_file PARENT_PATH llvm_folder)
if(NOT llvm_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(profhub-ir PROPERTIES INSTALL_RPATH ${llvm_folder})
endif()
