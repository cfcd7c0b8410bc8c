# profhub_embed(TARGET FILE...) compiles files into a target. For flame.js it defines
#
#   const unsigned char ph_embedded_flame_js[];  /* the bytes, and a NUL after them */
#   const size_t ph_embedded_flame_js_size;      /* without that NUL */
#
# The build runs this same file as a script, to write that source.

if(CMAKE_SCRIPT_MODE_FILE)
  file(READ ${INPUT} hex HEX)
  string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
  file(WRITE ${OUTPUT} "#include <stddef.h>\n"
       "const unsigned char ${SYMBOL}[] = {\n${bytes}0};\n"
       "const size_t ${SYMBOL}_size = sizeof ${SYMBOL} - 1;\n")
  return()
endif()

function(profhub_embed target)
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file OUTPUT_VARIABLE input)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ph_embedded_${name} symbol)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target}/${symbol}.c)
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${output} -DSYMBOL=${symbol}
              -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      DEPENDS ${input} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
      COMMENT "Embedding ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()
