/* source_check.h: whether a file's text is what a binary was compiled from. */
#ifndef PH_CLI_FILES_SOURCE_CHECK_H
#define PH_CLI_FILES_SOURCE_CHECK_H

#include "base/bytes.h"

/* Whether the text has that MD5, as it is or with other line ends or byte order mark. */
bool ph_source_has_md5(const ph_buffer *text, const uint8_t *md5);

typedef enum {
    PH_START_NAMED,    /* the function's name is on the line */
    PH_START_POSSIBLE, /* a macro on the line may have made the function */
    PH_START_IMPOSSIBLE
} ph_start_evidence;

/* For debug info without checksums: can the function of that name start on this line? */
ph_start_evidence ph_source_line_starts(const char *line, const char *name);

/* Whether the line is a #line directive, after which the compiler's numbers are not the file's. */
bool ph_source_line_renumbers(const char *line);

#endif
