/* lists.h: the text files that go with a merge, in llvm-profdata's syntax.
 *
 * Each has an entry on each line. Blank lines, the spaces around an entry, CRLF and a byte order
 * mark change nothing. The parsers fail with PH_EFORMAT and the line; what they have added by then
 * stays, for the caller to clear. */
#ifndef PH_CLI_MERGE_LISTS_H
#define PH_CLI_MERGE_LISTS_H

#include "transform/rename.h"

typedef struct {
    char *path;
    uint64_t weight;
} ph_weighted_path;

typedef PH_ARRAY(ph_weighted_path) ph_weighted_paths;

void ph_weighted_paths_clear(ph_weighted_paths *paths);

/* One entry, "WEIGHT,PATH". */
ph_status ph_parse_weighted_path(const char *text, ph_weighted_paths *paths, ph_error *err);

/* "PATH" or "WEIGHT,PATH", or a comment that starts with "#". */
ph_status ph_parse_input_list(ph_cursor text, ph_weighted_paths *paths, ph_error *err);

/* "NAME" */
ph_status ph_parse_symbol_list(ph_cursor text, ph_names *symbols, ph_error *err);

/* "OLD_NAME NEW_NAME", or a comment that starts with "#". */
ph_status ph_parse_renaming(ph_cursor text, ph_renaming *renaming, ph_error *err);

#endif
