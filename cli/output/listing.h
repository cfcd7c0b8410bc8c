/* listing.h: a function's source with its samples, as JSON and as text. */
#ifndef PH_CLI_OUTPUT_LISTING_H
#define PH_CLI_OUTPUT_LISTING_H

#include "base/array.h"

#include <json.h>
#include <stdint.h>

typedef enum { PH_ON_A_LINE, PH_ON_LINE_0, PH_OUTSIDE_FUNCTION, PH_ON_DROPPED_LINE } ph_placement;

/* One location of one build. */
typedef struct {
    ph_placement placement;
    int64_t number; /* the line in the source as it is now; if on no line, the old offset */
    uint32_t discriminator;
    const char *build;
    json_object *row; /* of the route `lines`; borrowed */
} ph_placed_row;

typedef struct {
    const char *file;
    const char *text; /* the whole file, and then a NUL */
    size_t size;
    uint32_t first_line;
    uint32_t last_line; /* a row on a line is between these two */
    PH_ARRAY(ph_placed_row) rows;
} ph_listing;

/* Adds "file", "first_line", "last_line", "samples", "lines", "folds" and "unplaced". Sorts the
 * rows, and extends `last_line` over closing braces. */
void ph_listing_put(json_object *out, ph_listing *listing);

/* A row's count with the samples of its inlined calls. */
uint64_t ph_row_samples(json_object *row);

/* Prints what ph_listing_put() has added, in colour at a terminal. */
void ph_listing_print(json_object *listing, bool unfolded);

#endif
