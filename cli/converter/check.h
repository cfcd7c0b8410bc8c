/* check.h: whether the working directory's `code`, `debug` and `dwp` can be converted with. */
#ifndef PH_CLI_CONVERTER_CHECK_H
#define PH_CLI_CONVERTER_CHECK_H

#include "cli/convert/binary.h"

/* `name` is for messages. Reports why not. Either way, the caller ends with ph_binaries_clear(). */
bool ph_uploaded_binary_load(ph_binaries *binaries, const char *name, const char *build_id);

#endif
