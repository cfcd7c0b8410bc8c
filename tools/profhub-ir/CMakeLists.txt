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
