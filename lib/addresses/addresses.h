/* addresses.h: samples that are not yet symbolized, under the build ids of their binaries.
 *
 * Every address is a virtual address of the ELF file, whatever it was loaded at. Functions that
 * return a pointer or a bool return NULL or false when out of memory. */
#ifndef PH_ADDRESSES_ADDRESSES_H
#define PH_ADDRESSES_ADDRESSES_H

#include "base/array.h"
#include "base/index.h"

enum { PH_MAX_BUILD_ID_DIGITS = 128, PH_MAX_BINARY_NAME = 255 };

/* A taken branch, and the instructions that then ran up to the next one. */
typedef struct {
    uint64_t from; /* 0 if it is outside the binary */
    uint64_t to;
    uint64_t end; /* where the next taken branch is, or 0 if that is not known */
    uint64_t count;
} ph_trace;

/* Zeroed, it is empty. */
typedef struct {
    ph_trace *items;
    size_t count;
    size_t capacity;
    ph_index index;
} ph_traces;

/* Adds the count to an equal trace, if there is one. A trace without `to` or without a count is
 * left out. An end before `to` or 64 KiB after it is a fault of the recording, and becomes 0. So
 * does a `from` that is over 2 GiB away. */
bool ph_traces_add(ph_traces *traces, ph_trace trace);

typedef enum {
    PH_TRACES,           /* from branch records */
    PH_HITS,             /* from a timer: `from` is 0, and `end` equals `to` */
    PH_CONVERTED_TRACES, /* that came with their profile, and are kept only for BOLT */
    PH_TRACE_KINDS
} ph_trace_kind;

typedef struct {
    char *build_id; /* lower-case hex */
    char *name;     /* of the file, for messages */
    ph_traces traces[PH_TRACE_KINDS];
} ph_binary_addresses;

/* Zeroed, it is empty. */
typedef struct {
    ph_binary_addresses *items;
    size_t count;
    size_t capacity;
    ph_index index;
} ph_addresses;

/* Finds or adds a binary, which moves when the next is added. Of several names it keeps the first
 * in the order of strcmp(). */
ph_binary_addresses *ph_addresses_binary(ph_addresses *addresses, const char *build_id,
                                         const char *name);

/* Sorts binaries by build id and traces by `to`, `end` and `from`, so that equal sums are written
 * as equal bytes. Nothing may be added afterwards. */
void ph_addresses_sort(ph_addresses *addresses);

void ph_addresses_clear(ph_addresses *addresses);

/* Whether the text is an even number of lower-case hex digits, up to the limit. */
bool ph_is_build_id(const char *text, size_t length);

#endif
