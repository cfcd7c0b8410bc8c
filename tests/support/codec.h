/* codec.h: tests/programs/codec.c, as a build job makes it and as a host runs it. */
#ifndef TESTS_SUPPORT_CODEC_H
#define TESTS_SUPPORT_CODEC_H

#include "support/daemon.h"

/* Enough for a few thousand taken branches, and for a tenth of a second. */
#define FEW_ROUNDS "300"
#define MANY_ROUNDS "20000000"

/* The command that compiles it with the flags of the guides, but for its output. */
const char *const *codec_compiler(const char *const *flags);

/* Into temp_dir(). Returns the path. */
const char *codec_build(const char *name, const char *const *flags);

/* Copies the binary to the folder "host", under the same name, without symbols or debug info. */
const char *stripped_copy(const char *binary);

/* Every branch that the program takes in FEW_ROUNDS, as the text of 'perf script'. Its mappings
 * come first, and then a line for each sample. Skips the test on other processors than x86-64. */
const char *codec_record(const char *program);

#endif
