/* pprof_file.h: the fields of a pprof file, and the tables that its samples refer to.
 *
 * The outermost message is split here and its parts are unpacked one at a time, so that a refusal
 * has an offset and the samples are never all in memory. Fields come in any order. */
#ifndef PH_FORMATS_PPROF_PPROF_FILE_H
#define PH_FORMATS_PPROF_PPROF_FILE_H

#include "formats/shared/reader.h"

#include <pprof.pb-c.h>

enum {
    PH_PPROF_SAMPLE_TYPE = 1,
    PH_PPROF_SAMPLE = 2,
    PH_PPROF_LOCATION = 4,
    PH_PPROF_FUNCTION = 5,
    PH_PPROF_STRING = 6,
    PH_PPROF_PERIOD_TYPE = 11,
    PH_PPROF_PERIOD = 12,
    PH_PPROF_FIELDS = 16
};

typedef struct {
    const char *text; /* not terminated */
    size_t length;
    uint32_t name; /* PH_NONE until a function uses it */
} ph_pprof_string;

typedef struct {
    uint32_t name; /* PH_NONE without a symbol */
    uint16_t offset;
    bool has_start_line;
} ph_pprof_frame;

typedef struct {
    uint64_t id;
    const ph_pprof_frame *frames; /* at least one; each is inlined into the next */
    size_t count;
} ph_pprof_location;

/* Start it with the first three fields. After a failure, which has its message and place, the
 * functions here return NULL or false. */
typedef struct {
    ph_reader *reader;
    const uint8_t *data;
    size_t size;

    ph_status status;
    const uint8_t *place;             /* the field at hand */
    size_t counts[PH_PPROF_FIELDS];   /* by field number */
    ph_cursor spans[PH_PPROF_FIELDS]; /* from the first field of that number to the last */
    uint64_t period;
    ph_pprof_string *strings;
    struct ph_pprof_function *functions; /* both by id */
    ph_pprof_location *locations;
    ph_arena tables;
    ph_arena messages;
} ph_pprof_file;

bool ph_is_pprof(const void *data, size_t size);

/* Reads the tables. Close the file either way. */
bool ph_pprof_open(ph_pprof_file *file);
void ph_pprof_close(ph_pprof_file *file);

/* Unpacks the next field of that number in `span`, a copy of the file's. It lasts until the next
 * call. NULL also at the end. */
const void *ph_pprof_next(ph_pprof_file *file, ph_cursor *span, unsigned number);

ph_pprof_string *ph_pprof_string_at(ph_pprof_file *file, uint64_t index);
const ph_pprof_location *ph_pprof_location_of(ph_pprof_file *file, uint64_t id);

/* Gives the reader's error, whose message is set, the place. Returns false. */
bool ph_pprof_refuse(ph_pprof_file *file, ph_status status);

#define ph_pprof_fail(file, status, ...)                                                           \
    (ph_pprof_refuse(file, ph_fail((file)->reader->err, status, __VA_ARGS__)), false)

/* Fails for lack of memory, or for the limit on it. */
bool ph_pprof_fail_memory(ph_pprof_file *file);

#endif
