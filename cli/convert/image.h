/* image.h: a binary's code and symbols in one ELF file, for llvm-profgen.
 *
 * llvm-profgen takes DWARF from a debug file, but disassembles only what the symbol table of the
 * binary itself covers, and a stripped binary has none. */
#ifndef PH_CLI_CONVERT_IMAGE_H
#define PH_CLI_CONVERT_IMAGE_H

#include "cli/convert/binary.h"

/* Writes PH_SCRATCH_IMAGE, which has no debug info. With `raw_discriminators` it has the symbol
 * that stops llvm-profgen from decoding them. Reports its own failure. */
bool ph_image_write(const ph_binary *binary, bool raw_discriminators);

#endif
