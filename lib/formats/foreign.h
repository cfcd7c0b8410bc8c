/* foreign.h: files that people mistake for sample profiles. */
#ifndef PH_FORMATS_FOREIGN_H
#define PH_FORMATS_FOREIGN_H

#include <stddef.h>

/* Both say what the file is and what to do, to follow "the file is ", or return NULL. */

/* By a magic number, which no profile starts with. */
const char *ph_foreign_by_magic(const void *data, size_t size);

/* By its looks, so only for a file in which the readers found no function. */
const char *ph_foreign_by_content(const void *data, size_t size);

#endif
