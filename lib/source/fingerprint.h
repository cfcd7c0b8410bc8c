/* fingerprint.h: a hash for each line of a source file, by which two versions of the file can be
 * compared without the text of the older one. Stores keep these hashes, so they must not change. */
#ifndef PH_SOURCE_FINGERPRINT_H
#define PH_SOURCE_FINGERPRINT_H

#include "model/merge.h"

enum { PH_BLANK_LINE = 0 }; /* also a line of only comments */

/* Appends one hash for each line, of its tokens without white space and comments. CRLF and a byte
 * order mark change nothing. `path` gives the language: Rust for ".rs", Go for ".go", and otherwise
 * C or C++. False when out of memory. */
bool ph_fingerprint_lines(const char *path, const char *text, size_t size, ph_id_list *out);

#endif
