/* names.h: interned function names. A zeroed table is empty.
 *
 * A function is its GUID; the spelling is an extra that a later fragment may supply. Functions that
 * return an id return PH_NONE when there is none, or no memory for a new one. */
#ifndef PH_MODEL_NAMES_H
#define PH_MODEL_NAMES_H

#include "base/arena.h"
#include "base/array.h"
#include "base/bytes.h"
#include "base/index.h"

typedef struct {
    const char *text; /* NUL-terminated; NULL while only the GUID is known */
    uint32_t length;
    uint32_t hash;
    uint64_t guid;
    struct ph_node *instances; /* every node of this function, linked by next_instance */
} ph_name;

typedef PH_ARRAY(ph_name) ph_name_list;

typedef struct {
    ph_name *items;
    size_t count;
    size_t capacity;
    ph_index by_text;
    ph_index by_guid;
    ph_arena spellings;
    size_t respelled;            /* how often an existing name got its spelling */
    ph_name_list *old_spellings; /* if set, takes each such name as it was before */
    /* Spelled names get no GUID. Fragments are read so, which leaves MD5 to the table that they
     * are merged into, and there to the names that are new. */
    bool skip_guids;
    /* With skip_guids: a spelling that comes again gets a new id. That spares a file's own table of
     * names, which has no repeats to speak of, its lookups; merging joins any that it has. */
    bool skip_lookups;
    /* With skip_guids: spellings that lie in these bytes are not copied, and may lack their NUL. */
    ph_cursor borrowed;
} ph_names;

static inline bool ph_names_borrow(const ph_names *names, const char *text)
{
    return (uintptr_t)text - (uintptr_t)names->borrowed.at <
           (uintptr_t)names->borrowed.end - (uintptr_t)names->borrowed.at;
}

uint64_t ph_guid_of(const char *text, size_t length);

uint32_t ph_names_intern(ph_names *names, const char *text, size_t length);

/* `text` may be NULL; otherwise `guid` must be its GUID, which is not checked. */
uint32_t ph_names_intern_guid(ph_names *names, uint64_t guid, const char *text, size_t length);

/* Interns all names of another table, and stores their ids here unless `ids` is NULL. False when
 * out of memory. */
bool ph_names_import(ph_names *names, const ph_names *from, uint32_t *ids);

/* The same in two steps. The first changes nothing, and stores PH_NONE for the names that the table
 * lacks. It returns how many those are. */
size_t ph_names_find_all(const ph_names *names, const ph_names *from, uint32_t *ids);
bool ph_names_import_missing(ph_names *names, const ph_names *from, uint32_t *ids);

uint32_t ph_names_find_guid(const ph_names *names, uint64_t guid);

bool ph_names_reserve(ph_names *names, size_t count);
size_t ph_names_bytes(const ph_names *names);
void ph_names_clear(ph_names *names);

/* LLVM's order: hashes by value, then spellings bytewise. */
int ph_name_compare(const ph_name *a, const ph_name *b);

/* Appends the spelling, or else the GUID in decimal. */
void ph_put_name(ph_buffer *out, const ph_name *name);

/* The same as a string to free(), or NULL. */
char *ph_name_text(const ph_name *name);

#endif
