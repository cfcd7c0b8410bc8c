/* symbols.h: the symbol of a function after it has been renamed, or moved to another file. */
#ifndef PH_SOURCE_SYMBOLS_H
#define PH_SOURCE_SYMBOLS_H

#include "source/outline.h"

/* Appends the symbol with the new name in place of the old, for a C name or an Itanium name. False,
 * with nothing appended, if it is unsure where the symbol has the name. */
bool ph_put_renamed_symbol(ph_buffer *out, const char *symbol, const char *old_name,
                           ph_word new_name);

/* -funique-internal-linkage-names ends a static function's symbol in a hash of the path that clang
 * was given. If some spelling of `old_path` gives the hash in the symbol, which is a string with
 * its NUL, this puts in the hash of `new_path`, spelled in the same way. Both paths are relative to
 * `root`, which may be NULL. */
void ph_move_unique_suffix(ph_buffer *symbol, const char *root, const char *old_path,
                           const char *new_path);

#endif
