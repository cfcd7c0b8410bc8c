/* line_checksums.h: the MD5 of each source file in a DWARF 5 line table, which libdw skips. */
#ifndef PH_CLI_FILES_LINE_CHECKSUMS_H
#define PH_CLI_FILES_LINE_CHECKSUMS_H

#include "base/array.h"
#include "base/bytes.h"

enum { PH_MD5_SIZE = 16 };

typedef PH_ARRAY(const uint8_t *) ph_line_checksums;

/* `table` starts at a table in .debug_line. Replaces the list with a pointer into the table for
 * each file number. The list is empty for a table that has no checksums or cannot be read. */
void ph_line_checksums_read(ph_cursor table, bool is_big_endian, ph_line_checksums *out);

#endif
