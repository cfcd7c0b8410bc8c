/* instr.h: LLVM's instrumentation profiles, in their text format. */
#ifndef PH_FORMATS_INSTR_INSTR_H
#define PH_FORMATS_INSTR_INSTR_H

#include "base/arena.h"
#include "base/array.h"
#include "base/bytes.h"

#include <profhub/profile.h>

/* As a first counter, these two mark a function as hot or warm, in place of counts. */
#define PH_INSTR_HOT UINT64_MAX
#define PH_INSTR_WARM (UINT64_MAX - 1)
#define PH_INSTR_MAX_COUNT (UINT64_MAX - 2)

/* Bits of ph_instr_profile's flags, one for each header. */
enum {
    PH_INSTR_IR = 1 << 0,
    PH_INSTR_CS_IR = 1 << 1,
    PH_INSTR_ENTRY_FIRST = 1 << 2,
    PH_INSTR_LOOP_ENTRIES = 1 << 3,
    PH_INSTR_BYTE_COVERAGE = 1 << 4,
    PH_INSTR_TRACES = 1 << 5
};

enum { PH_VALUE_CALL_TARGET, PH_VALUE_MEMORY_SIZE, PH_VALUE_VTABLE, PH_VALUE_KINDS };

typedef struct {
    const char *name; /* NULL for a size */
    uint64_t value;   /* the size, or the name's GUID */
    uint64_t count;
    size_t rank; /* decides between equal counts */
} ph_instr_value;

/* Largest count first. */
typedef struct {
    ph_instr_value *values;
    size_t count;
} ph_instr_site;

typedef struct {
    const char *name;
    uint64_t hash;
    size_t line; /* of the name */
    uint64_t *counters;
    size_t counter_count; /* at least 1 */
    uint8_t *bitmap;      /* MC/DC */
    size_t bitmap_size;
    ph_instr_site *sites[PH_VALUE_KINDS];
    size_t site_counts[PH_VALUE_KINDS];
} ph_instr_record;

typedef struct {
    uint64_t weight;
    const char *functions; /* each followed by a comma */
} ph_instr_trace;

/* A zeroed profile is empty. Records are sorted by name and hash, and distinct in those. */
typedef struct {
    unsigned flags;
    PH_ARRAY(ph_instr_record) records;
    PH_ARRAY(ph_instr_trace) traces;
    uint64_t trace_stream_size;
    ph_arena arena;
} ph_instr_profile;

/* Keeps no pointer into the text. On failure *out is empty. `err` must not be NULL. */
ph_status ph_instr_read(const char *text, size_t size, ph_instr_profile *out, ph_error *err);

/* For the reader: puts records and values in order, and adds up repeated records. */
ph_status ph_instr_settle(ph_instr_profile *profile, ph_error *err);

/* Appends the text, laid out as llvm-profdata does. */
void ph_instr_write(const ph_instr_profile *profile, ph_buffer *out);

void ph_instr_clear(ph_instr_profile *profile);

static inline bool ph_instr_is_marked(const ph_instr_record *record)
{
    return record->counters[0] > PH_INSTR_MAX_COUNT;
}

#endif
