/* random_source.h: a random C or C++ program with inline functions in a header, which can be
 * written out with other comments and blank lines, and with its functions in another order. */
#ifndef TESTS_SUPPORT_RANDOM_SOURCE_H
#define TESTS_SUPPORT_RANDOM_SOURCE_H

#include <stdbool.h>

typedef struct {
    bool is_cpp;
    unsigned code_seed;
    unsigned comment_seed;
    unsigned blank_seed;
    unsigned order_seed;
} random_source;

/* Makes a directory of that name in temp_dir(), with "inlined.h" and the file whose name this
 * returns. The program links, but is not meant to run. */
const char *random_source_write(const char *directory, random_source source);

#endif
